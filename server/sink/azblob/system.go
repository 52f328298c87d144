// Package azblob writes files to Azure Blob Storage, and through it to Data Lake Storage.
package azblob

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/egress"
	"github.com/spile-hq/spile/server/sink/objectstore"
)

const exampleURL = "azblob://account/container/prefix"

// System is the kind of connection that reaches a container.
var System = systemOver(egress.Dial)

// Kind is the sink for a [System].
var Kind = func() connector.SinkKind {
	kind := objectstore.KindFor(System.Name)
	check := kind.Check
	kind.Check = func(target connector.Target) error { return cmp.Or(check(target), checkPath(target.Object.Name)) }
	return kind
}()

// checkPath refuses what Azure would store under another name, where a listing would not find it again.
func checkPath(name string) error {
	if name != "" && strings.Contains(path.Clean(name)+"/", "./") || strings.Contains(name, `\`) {
		return connector.Invalid("%q holds a backslash, or a name that ends in a dot, which Azure does not keep", name)
	}
	return nil
}

func systemOver(dial objectstore.Dialer) connector.SystemKind {
	return connector.SystemKind{
		Name: "azblob", Title: "Azure Blob Storage", Schemes: []string{"azblob"}, Example: exampleURL, HasPassword: true,
		Options: []connector.Option{
			{Name: "credentials", Label: "Credentials", Type: connector.ChoiceOption, Choices: []string{"key", "sas", "application", "instance"}, Default: "key",
				Help: "The password is the account's key, a SAS token or an application's client secret. instance uses the machine's managed identity."},
			{Name: "tenant_id", Label: "Tenant ID", Type: connector.TextOption, Address: true, Help: "For an application."},
			{Name: "client_id", Label: "Client ID", Type: connector.TextOption, Help: "For an application, or a managed identity that a user assigned."},
			{Name: "endpoint", Label: "Endpoint", Type: connector.TextOption, Address: true, Advanced: true, Help: "Default: https://ACCOUNT.blob.core.windows.net."},
			{Name: "authority", Label: "Sign-in service", Type: connector.TextOption, Address: true, Advanced: true, Help: "For an application. Default: " + publicAuthority + "."},
			connector.PlaintextOption,
			connector.CACertOption,
		},
		Open: func(connection connector.Connection) (connector.System, error) { return open(connection, dial) },
	}
}

var (
	accountName   = regexp.MustCompile(`^[a-z0-9]{3,24}$`)
	containerName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{1,61}[a-z0-9]$`)
)

func open(connection connector.Connection, dial objectstore.Dialer) (connector.System, error) {
	inside, err := objectstore.ParsePath(connection.URL, exampleURL)
	if err != nil {
		return nil, err
	}
	account := connection.URL.Host
	name, prefix, _ := strings.Cut(inside, "/")
	if !accountName.MatchString(account) || !containerName.MatchString(name) {
		return nil, connector.Invalid("the URL needs the names of a storage account and a container, in lower case and without dots, as in %s", exampleURL)
	}
	if err := checkPath(prefix); err != nil {
		return nil, err
	}
	endpoint, err := objectstore.ParseEndpoint(connection.Options, "endpoint", "https://"+account+".blob.core.windows.net")
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(endpoint.Host, account+".dfs.") {
		return nil, connector.Invalid("a Data Lake account is reached through its Blob endpoint: write blob for dfs, or leave the option endpoint out")
	}
	client, err := objectstore.NewClient(connection.Options, dial)
	if err != nil {
		return nil, err
	}
	logon := logon{Connection: connection, address: endpoint.JoinPath(name), client: client, dial: dial}
	b, err := logon.open()
	if err != nil {
		return nil, err
	}
	return objectstore.New(b, prefix, client, connection.Host), nil
}

func clientOptions(transport policy.Transporter, address *url.URL) *container.ClientOptions {
	return &container.ClientOptions{ClientOptions: azcore.ClientOptions{
		Transport: transport, Telemetry: policy.TelemetryOptions{Disabled: true},
		Retry: policy.RetryOptions{MaxRetries: 3, RetryDelay: 100 * time.Millisecond, MaxRetryDelay: 30 * time.Second},
		// The rule on clear text has been applied already.
		InsecureAllowCredentialWithHTTP: address.Scheme == "http",
	}}
}
