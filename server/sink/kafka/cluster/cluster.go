// Package cluster is the kind of connection that reaches Kafka's brokers and a schema registry.
// Whatever reads or writes topics gets its clients here.
package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/egress"
)

const (
	tlsScheme   = "kafka+tls"
	exampleURL  = tlsScheme + "://USER@broker1:9093,broker2:9093"
	defaultPort = "9092"

	scram512, scram256, saslPlain = "SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN"
)

// Kind declares Kafka connections.
var Kind = connector.SystemKind{
	Name: "kafka", Title: "Kafka", Schemes: []string{tlsScheme, "kafka"}, Example: exampleURL, HasPassword: true, Open: open,
	Options: []connector.Option{
		{Name: "sasl", Label: "Logon method", Type: connector.ChoiceOption, Default: scram512, Choices: []string{scram512, scram256, saslPlain}, Address: true,
			Help: "The SASL mechanism, if the URL names a user."},
		{Name: "registry_url", Label: "Schema registry", Type: connector.TextOption, Address: true,
			Help: "For Avro and Protobuf: a registry with Confluent's API, such as https://registry:8081."},
		{Name: "registry_user", Label: "Registry user", Type: connector.TextOption, Address: true, Help: "If the registry asks for one."},
		{Name: "registry_password", Label: "Registry password", Type: connector.TextOption, Secret: true, Help: "The registry user's password."},
		connector.PlaintextOption, connector.CACertOption,
		{Name: "client_cert", Label: "Client certificate", Type: connector.LongTextOption, Advanced: true,
			Help: "PEM, if the brokers or the registry ask for one."},
		{Name: "client_key", Label: "Client key", Type: connector.LongTextOption, Secret: true, Advanced: true,
			Help: "The client certificate's private key, as unencrypted PEM."},
		{Name: "checkpoint_topic", Label: "Checkpoint topic", Type: connector.TextOption, Default: "spile-checkpoints", Advanced: true,
			Help: "The compacted topic in which pipelines record what they have committed."},
		{Name: "transaction_prefix", Label: "Transactional id prefix", Type: connector.TextOption, Default: "spile-", Advanced: true,
			Help: "Each pipeline's transactional.id starts with this."},
	},
}

// Cluster is an open connection. Whoever reads or writes records makes a client of their own.
type Cluster struct {
	// Registry is nil if the connection names none.
	Registry          *Registry
	CheckpointTopic   string
	TransactionPrefix string
	// WorkDir is the host's.
	WorkDir string

	name      string
	seeds     []string
	tls       *tls.Config // nil for clear text
	plaintext bool
	user      string
	mechanism sasl.Mechanism // nil without a user
	logons    *connector.Logons

	mu sync.Mutex
	// shared is nil until [Cluster.Shared] is called.
	shared *kgo.Client
}

func open(connection connector.Connection) (connector.System, error) {
	address, options := connection.URL, connection.Options
	if address.Host == "" || strings.Trim(address.Path, "/")+address.Fragment != "" {
		return nil, errors.New("the URL names only brokers, such as " + exampleURL + "; the topic belongs to the pipeline")
	}
	c := &Cluster{
		CheckpointTopic: strings.TrimSpace(options["checkpoint_topic"]), TransactionPrefix: strings.TrimSpace(options["transaction_prefix"]),
		WorkDir: connection.Host.WorkDir, name: connection.Name, plaintext: options.Bool("plaintext"),
		user: address.User.Username(), logons: connector.NewLogons(connection.Host.Logon),
	}
	if err := CheckTopicName(c.CheckpointTopic); err != nil {
		return nil, fmt.Errorf("checkpoint_topic: %w", err)
	}
	encryption, err := tlsConfig(options)
	if err != nil {
		return nil, err
	}
	if address.Scheme == tlsScheme {
		c.tls = encryption
	}
	for seed := range strings.SplitSeq(address.Host, ",") {
		if _, _, err := net.SplitHostPort(seed); err != nil {
			seed += ":" + defaultPort
		}
		if err := c.checkBroker(seed); err != nil {
			return nil, err
		}
		c.seeds = append(c.seeds, seed)
	}
	if c.mechanism, err = mechanismOf(options["sasl"], c.user, connection.Password); err != nil {
		return nil, err
	}
	c.Registry, err = openRegistry(options, encryption)
	return c, err
}

func tlsConfig(options connector.Options) (*tls.Config, error) {
	roots, err := connector.TrustedRoots(options["ca_cert"])
	if err != nil {
		return nil, err
	}
	config := &tls.Config{RootCAs: roots}
	if options["client_cert"]+options["client_key"] != "" {
		pair, err := tls.X509KeyPair([]byte(options["client_cert"]), []byte(options["client_key"]))
		if err != nil {
			return nil, fmt.Errorf("client_cert and client_key must be a certificate and its unencrypted key, both as PEM: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func mechanismOf(name, user, password string) (sasl.Mechanism, error) {
	switch {
	case user == "" && password == "":
		return nil, nil
	case user == "":
		return nil, errors.New("a password needs a user in the URL, as in " + exampleURL)
	case password == "":
		return nil, fmt.Errorf("user %s needs a password", user)
	case name == saslPlain:
		return plain.Auth{User: user, Pass: password}.AsMechanism(), nil
	case name == scram256:
		return scram.Auth{User: user, Pass: password}.AsSha256Mechanism(), nil
	}
	return scram.Auth{User: user, Pass: password}.AsSha512Mechanism(), nil
}

func (c *Cluster) checkBroker(address string) error {
	host, _, err := net.SplitHostPort(address)
	if err != nil || host == "" {
		return connector.Invalid("%q is not a broker's host and port", address)
	}
	if err := connector.CheckPlaintext(host, c.plaintext || c.tls != nil); err != nil {
		return &connector.Error{Origin: connector.InSettings, Err: err, Advice: "For TLS, start the URL with " + tlsScheme + "://."}
	}
	return nil
}

// dial holds the brokers that the cluster advertises to the same rule as those in the URL.
func (c *Cluster) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if err := c.checkBroker(address); err != nil {
		return nil, err
	}
	dialer := egress.Dialer()
	if c.tls == nil {
		return dialer.DialContext(ctx, network, address)
	}
	return (&tls.Dialer{NetDialer: dialer, Config: c.tls}).DialContext(ctx, network, address)
}

// Connect returns a client that has reached a broker and logged on. The caller closes it.
func (c *Cluster) Connect(ctx context.Context, options ...kgo.Opt) (*kgo.Client, error) {
	common := []kgo.Opt{
		kgo.SeedBrokers(c.seeds...), kgo.Dialer(c.dial), kgo.ClientID("spile"), kgo.DisableClientMetrics(),
		// A topic that was just created has no leader for a moment, and the default would wait 5 s to ask again.
		kgo.MetadataMinAge(100 * time.Millisecond),
	}
	if c.mechanism != nil {
		common = append(common, kgo.SASL(c.mechanism))
	}
	client, err := kgo.NewClient(slices.Concat(common, options)...)
	if err != nil {
		return nil, err
	}
	if err := c.logOn(ctx, client); err != nil {
		client.Close()
		return nil, err
	}
	return client, nil
}

func (c *Cluster) logOn(ctx context.Context, client *kgo.Client) error {
	reach := func() error { return c.reachSeed(ctx, client) }
	if c.mechanism == nil {
		return reach()
	}
	return c.logons.Try(ctx, reach, func(err error) bool { return errors.Is(err, kerr.SaslAuthenticationFailed) })
}

// reachSeed stops at a refusal, since a directory behind the brokers may lock the user.
func (c *Cluster) reachSeed(ctx context.Context, client *kgo.Client) (err error) {
	for _, seed := range client.SeedBrokers() {
		request := kmsg.NewPtrMetadataRequest()
		request.Topics = []kmsg.MetadataRequestTopic{} // nil would ask for all
		if _, err = seed.Request(ctx, request); err == nil {
			return nil
		}
		if refusesLogon(err) {
			break
		}
	}
	return c.Explain(fmt.Errorf("reaching %s: %w", strings.Join(c.seeds, ", "), err))
}

// Shared returns a client for frequent small questions, which the caller must not close.
func (c *Cluster) Shared(ctx context.Context) (client *kgo.Client, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.shared == nil {
		c.shared, err = c.Connect(ctx)
	}
	return c.shared, err
}

// Close implements connector.System.
func (c *Cluster) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.shared != nil {
		c.shared.Close()
	}
	if c.Registry != nil {
		c.Registry.web.CloseIdleConnections()
	}
	return nil
}
