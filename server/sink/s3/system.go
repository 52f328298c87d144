// Package s3 writes files to Amazon S3, and to stores that speak its protocol.
package s3

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/egress"
	"github.com/spile-hq/spile/server/sink/objectstore"
)

const exampleURL = "s3://bucket/prefix"

// System is the kind of connection that reaches a bucket. Its password is the secret access key.
var System = systemOver(egress.Dial)

// Kind is the sink for a [System].
var Kind = objectstore.KindFor(System.Name)

func systemOver(dial objectstore.Dialer) connector.SystemKind {
	return connector.SystemKind{
		Name: "s3", Title: "S3", Schemes: []string{"s3"}, Example: exampleURL, HasPassword: true,
		Options: []connector.Option{
			{Name: "access_key_id", Label: "Access key ID", Contained: true, Type: connector.TextOption, Help: "The password is its secret access key."},
			{Name: "region", Label: "Region", Type: connector.TextOption, Help: "Such as eu-central-1. Default: the store is asked."},
			{Name: "endpoint", Label: "Endpoint", Type: connector.TextOption, Address: true, Help: "Such as https://s3.example:9000. Default: Amazon S3."},
			{Name: "credentials", Label: "Credentials", Type: connector.ChoiceOption, Choices: []string{"key", "instance"}, Default: "key", Advanced: true,
				Help: "instance uses the role of the machine, task or pod that Spile runs on."},
			{Name: "session_token", Label: "Session token", Type: connector.TextOption, Secret: true, Advanced: true, Help: "For a temporary access key."},
			{Name: "addressing", Label: "Bucket in", Type: connector.ChoiceOption, Choices: []string{"auto", "path", "host"}, Default: "auto", Address: true, Advanced: true,
				Help: "Whether requests name the bucket in the path or the host name. auto takes the host name for Amazon S3."},
			connector.PlaintextOption,
			connector.CACertOption,
		},
		Open: func(connection connector.Connection) (connector.System, error) { return open(connection, dial) },
	}
}

var (
	regionName = regexp.MustCompile(`^[\w-]*$`)
	lookups    = map[string]minio.BucketLookupType{"auto": minio.BucketLookupAuto, "path": minio.BucketLookupPath, "host": minio.BucketLookupDNS}
)

func open(connection connector.Connection, dial objectstore.Dialer) (connector.System, error) {
	options, name := connection.Options, connection.URL.Host
	prefix, err := objectstore.ParsePath(connection.URL, exampleURL)
	if err != nil {
		return nil, err
	}
	if err := s3utils.CheckValidBucketName(name); err != nil {
		return nil, connector.Invalid("the URL must start with a bucket, as in %s: %w", exampleURL, err)
	}
	region := strings.TrimSpace(options["region"])
	if !regionName.MatchString(region) {
		return nil, connector.Invalid("option region must be a name such as eu-central-1, not %q", region)
	}
	endpoint, err := objectstore.ParseEndpoint(options, "endpoint", "https://s3.amazonaws.com")
	if err != nil {
		return nil, err
	}
	if endpoint.Path != "" {
		return nil, connector.Invalid("option endpoint has no path; the bucket goes in the URL, as in %s", exampleURL)
	}
	keys, err := credentialsOf(connection, dial)
	if err != nil {
		return nil, err
	}
	client, err := objectstore.NewClient(options, dial)
	if err != nil {
		return nil, err
	}
	core, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds: keys, Secure: endpoint.Scheme == "https", Transport: client.Transport, Region: region,
		BucketLookup: lookups[options["addressing"]], MaxRetries: 4,
	})
	if err != nil {
		return nil, err
	}
	// Private links and firewall rules know the plain host names.
	core.SetS3EnableDualstack(false)
	return objectstore.New(bucket{core, name}, prefix, client, connection.Host), nil
}

// credentialsOf takes nothing from the process's environment unless the connection asks for it.
func credentialsOf(connection connector.Connection, dial objectstore.Dialer) (*credentials.Credentials, error) {
	id, token := strings.TrimSpace(connection.Options["access_key_id"]), strings.TrimSpace(connection.Options["session_token"])
	secret := strings.TrimSpace(connection.Password)
	switch instance := connection.Options["credentials"] == "instance"; {
	case instance && cmp.Or(id, secret, token) != "":
		return nil, connector.Invalid("credentials=instance takes no access key, password or session token")
	case instance:
		return credentials.New(instanceRole{&credentials.IAM{Client: objectstore.MetadataClient(dial)}}), nil
	case id == "" || secret == "":
		return nil, connector.Invalid("give access_key_id, and its secret access key as the password; or set credentials=instance")
	}
	return credentials.NewStaticV4(id, secret, token), nil
}

// instanceRole tells a failure to get credentials from a failure to reach the store.
type instanceRole struct{ *credentials.IAM }

func (r instanceRole) RetrieveWithCredContext(within *credentials.CredContext) (credentials.Value, error) {
	value, err := r.IAM.RetrieveWithCredContext(within)
	if err != nil {
		return value, objectstore.NoInstanceCredentials(err)
	}
	return value, nil
}
