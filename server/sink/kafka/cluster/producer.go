package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/spile-hq/spile/server/connector"
)

const (
	// A killed worker's open transaction holds consumers up for this long, unless a successor ends it.
	longestTransaction  = time.Minute
	shortestTransaction = 500 * time.Millisecond
	// A cluster takes a while to set up its transaction log when it is first asked.
	coordinatorPatience = time.Minute
)

// Producer is a client that holds a transactional id.
type Producer struct {
	*kgo.Client
	// Limit is how long each of its transactions may stay open.
	Limit time.Duration
}

// Fence takes a transactional id over. Once it returns, the transaction that was open under the id
// has ended for good, and no earlier holder can commit another.
func (c *Cluster) Fence(ctx context.Context, id string, options ...kgo.Opt) (Producer, error) {
	id = c.TransactionPrefix + id
	for limit := longestTransaction; ; limit /= 2 {
		client, err := c.Connect(ctx, append(options, kgo.TransactionalID(id), kgo.TransactionTimeout(limit))...)
		if err != nil {
			return Producer{}, err
		}
		if err = initProducer(ctx, client); err == nil {
			return Producer{client, limit}, nil
		}
		client.Close()
		// Only a cluster's administrator may read transaction.max.timeout.ms, so it is found by trying.
		if !errors.Is(err, kerr.InvalidTransactionTimeout) || limit < shortestTransaction {
			return Producer{}, c.Explain(fmt.Errorf("taking the transactional id %s: %w", id, err))
		}
	}
}

func initProducer(ctx context.Context, client *kgo.Client) error {
	ctx, cancel := context.WithTimeout(ctx, coordinatorPatience)
	defer cancel()
	for {
		_, _, err := client.ProducerID(ctx)
		if !kerr.IsRetriable(err) {
			return err
		}
		if connector.Sleep(ctx, 100*time.Millisecond) != nil {
			return err
		}
	}
}
