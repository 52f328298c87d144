// Package kafka writes rows to a topic, each exactly once for consumers that read committed records.
//
// A load is spooled to disk, checked there, and then published in as many transactions as it needs.
// Each transaction also records, in the checkpoint topic, how far the spool is published; the last
// records the checkpoint. docs/kafka.md describes the records and the guarantee.
package kafka

import (
	"slices"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sink/kafka/cluster"
	"github.com/spile-hq/spile/server/sink/kafka/record"
)

// Kind is the sink for a Kafka connection.
var Kind = connector.SinkKind{
	System: cluster.Kind.Name, Kind: "topic", Title: "Topics",
	Writes: []connector.WriteMode{connector.Merge, connector.Append},
	Options: []connector.Option{
		{Name: "format", Label: "Format", Type: connector.ChoiceOption, Default: record.Formats[0].Name, Choices: formatNames(),
			Help: "Of keys and values. Avro and Protobuf need a schema registry on the connection."},
		{Name: "partitions", Label: "Partitions", Type: connector.IntOption, Min: 1, Max: 10_000, Advanced: true,
			Help: "For a topic that does not exist yet. Default: the brokers' setting."},
		{Name: "transaction_mb", Label: "Transaction size in MB", Type: connector.IntOption, Default: "64", Min: 1, Max: 4096, Advanced: true,
			Help: "A larger load is published in several transactions, and consumers see it arrive in parts."},
		{Name: "give_up_load", Label: "Give up a load", Type: connector.TextOption, Advanced: true,
			Help: "The name of a partly published load whose spool is lost, as the failed run gives it. Its rows are read and published again."},
	},
	Check: func(target connector.Target) error { return cluster.CheckTopicName(target.Object.Name) },
	List:  cluster.List,
	New:   func(system connector.System) connector.Sink { return sink{system.(*cluster.Cluster)} },
}

type sink struct{ cluster *cluster.Cluster }

func formatNames() (names []string) {
	for _, format := range record.Formats {
		names = append(names, format.Name)
	}
	return names
}

func formatOf(target connector.Target) record.Format {
	return record.Formats[slices.Index(formatNames(), target.Options["format"])]
}
