package topic

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"github.com/twmb/avro"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/memorytest"
	"github.com/spile-hq/spile/server/engine/enginetest"
	"github.com/spile-hq/spile/server/sink/kafka/cluster"
	"github.com/spile-hq/spile/server/sink/kafka/kafkatest"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

const (
	name   = "events"
	object = "topic:" + name
	null   = memorytest.Null
)

type site struct {
	t        *testing.T
	address  string
	registry *srfake.Registry
	producer *kgo.Client
}

func newSite(t *testing.T, partitions int32) *site {
	t.Parallel()
	brokers, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(partitions, name))
	require.NoError(t, err)
	t.Cleanup(brokers.Close)
	s := &site{t: t, address: brokers.ListenAddrs()[0], registry: srfake.New()}
	t.Cleanup(s.registry.Close)
	s.producer = kafkatest.Client(t, s.address, kgo.DefaultProduceTopic(name), kgo.ProducerLinger(0))
	return s
}

func (s *site) open(t testing.TB) *connector.Link {
	kinds := connector.Registry{Systems: []connector.SystemKind{cluster.Kind}, Sources: []connector.SourceKind{Kind}}
	link, err := kinds.Open(connector.Settings{URL: "kafka://" + s.address, Options: api.Options{"registry_url": s.registry.URL()}}, connector.Host{})
	require.NoError(t, err)
	t.Cleanup(func() { link.Close() })
	return link
}

func (s *site) send(values ...string) {
	var records []*kgo.Record
	for _, value := range values {
		records = append(records, &kgo.Record{Key: []byte(value), Value: []byte(value)})
	}
	require.NoError(s.t, s.producer.ProduceSync(s.t.Context(), records...).FirstErr())
}

func (s *site) pipeline(options api.Options, key ...string) *enginetest.Pipeline {
	return enginetest.New(s.open(s.t), api.PipelineSpec{From: api.From{Object: object, Options: options}, Key: key})
}

func numbered(from, to int) (values []string) {
	for n := from; n < to; n++ {
		values = append(values, fmt.Sprintf(`{"id": %d}`, n))
	}
	return values
}

func TestSuite(t *testing.T) {
	s := newSite(t, 3)
	var rows [][]string
	for n := range 30 {
		s.send(fmt.Sprintf(`{"id": "%04d", "amount": 123456789012345678.%02d, "paid": %t, "note": null, "tags": ["é"]}`, n, n, n%2 == 0))
		rows = append(rows, []string{fmt.Sprintf("%04d", n), fmt.Sprintf("123456789012345678.%02d", n), fmt.Sprint(n%2 == 0), null, `["é"]`})
	}
	sourcetest.Run(t, sourcetest.Fixture{Open: s.open, Object: object, Missing: "topic:none", Rows: func(testing.TB, *batch.Schema) [][]string { return rows }})
}

func TestEachRecordArrivesOnceWhereverARunFails(t *testing.T) {
	s := newSite(t, 3)
	p, sent := s.pipeline(api.Options{rowsOption: "4"}), 0
	var want []string
	for step := 1; step < 10; step++ {
		s.send(numbered(sent, sent+10)...)
		for range 10 {
			want = append(want, fmt.Sprintf("%d|insert", sent))
			sent++
		}
		p.FailAt(step)
		_, err := p.Run(t.Context())
		require.ErrorIs(t, err, enginetest.ErrCrash)
		p.FailAt(0)
		p.MustRun(t)
		require.ElementsMatch(t, want, p.Changes())
	}
}

func TestOnlyCommittedRecordsAreRead(t *testing.T) {
	s := newSite(t, 1)
	writer := kafkatest.Client(t, s.address, kgo.DefaultProduceTopic(name), kgo.TransactionalID("other"))
	write := func(value string) {
		require.NoError(t, writer.BeginTransaction())
		require.NoError(t, writer.ProduceSync(t.Context(), kgo.StringRecord(value)).FirstErr())
	}
	write(`{"id": 1}`)
	require.NoError(t, writer.EndTransaction(t.Context(), kgo.TryCommit))
	write(`{"id": 2}`)
	require.NoError(t, writer.EndTransaction(t.Context(), kgo.TryAbort))
	write(`{"id": 3}`)
	s.send(`{"id": 4}`)
	p := s.pipeline(nil)
	require.Equal(t, []string{"1|insert"}, p.MustRun(t))
	require.NoError(t, writer.EndTransaction(t.Context(), kgo.TryCommit))
	require.Equal(t, []string{"3|insert", "4|insert"}, p.MustRun(t))
	require.Empty(t, p.MustRun(t))
}

func TestKeysRepeatAndTombstonesDelete(t *testing.T) {
	s := newSite(t, 1)
	s.send(`{"id": "a", "n": 1}`, `{"id": "b", "n": 2}`, `{"id": "a", "n": 3}`, `{"id": "c", "n": 4}`, `{"id": "d", "n": 5}`)
	for _, key := range []string{`b`, `{"id": "c"}`, `"d"`} {
		require.NoError(t, s.producer.ProduceSync(t.Context(), &kgo.Record{Key: []byte(key)}).FirstErr())
	}
	p := s.pipeline(nil, "id")
	p.MustRun(t)
	require.Equal(t, []string{"a|3"}, p.Merged())
}

func TestFieldsAreLearntAndNeverForgotten(t *testing.T) {
	s := newSite(t, 1)
	p := s.pipeline(nil)
	s.send(`{"id": 1, "note": "x"}`)
	p.MustRun(t)
	// The new field is beyond both samples.
	s.send(slices.Concat(numbered(2, 2502), []string{`{"id": 0, "rare": true}`}, numbered(2502, 5002))...)
	require.Len(t, p.MustRun(t), 2500)
	require.Equal(t, "0|"+null+"|true|insert", p.MustRun(t)[0])

	declared, err := sourcetest.Read(t.Context(), s.open(t), sourcetest.Query{Object: object, Options: api.Options{"types": "rare: bool; ID: decimal(6,1)"}})
	require.NoError(t, err)
	require.Equal(t, []string{"0.0", null, "true"}, declared.Rows[0])
	full, err := sourcetest.Read(t.Context(), s.open(t), sourcetest.Query{Object: object})
	require.NoError(t, err)
	require.Len(t, slices.DeleteFunc(full.Column("id"), func(id string) bool { return id[0] >= '0' && id[0] <= '9' }), 1, "the record is a bad value")
}

func TestABadRecordStopsTheRunAndIsNamed(t *testing.T) {
	s := newSite(t, 1)
	p := s.pipeline(nil)
	s.send(`{"id": 1}`)
	p.MustRun(t)
	for offset, bad := range []string{`{"id": "one"}`, `[1]`, `{"id": 1, "id": 2}`, `{"id": 1} {}`, "{\"id\": \"\xff\"}", "\x00\x00\x00\x00\x63x"} {
		s.send(bad)
		p.Spec.BadValues = "fail"
		_, err := p.Run(t.Context())
		require.ErrorContains(t, err, fmt.Sprintf("record %d of partition 0", offset+1), bad)
		p.Spec.BadValues = "reject"
		require.Empty(t, p.MustRun(t))
	}
}

func TestRecordsThatKafkaDeletedUnreadPauseThePipeline(t *testing.T) {
	s := newSite(t, 1)
	p := s.pipeline(nil)
	s.send(numbered(0, 2)...)
	p.MustRun(t)
	s.send(numbered(2, 6)...)
	admin := kadm.NewClient(s.producer)
	_, err := admin.DeleteRecords(t.Context(), kadm.Offsets{name: {0: {Topic: name, At: 4}}})
	require.NoError(t, err)
	_, err = p.Run(t.Context())
	require.ErrorContains(t, err, "deleted offsets 2 to 3")
	require.True(t, connector.Explain(err, "").Pause)

	_, err = admin.DeleteTopic(t.Context(), name)
	require.NoError(t, err)
	_, err = admin.CreateTopic(t.Context(), 1, 1, nil, name)
	require.NoError(t, err)
	_, err = p.Run(t.Context())
	require.ErrorContains(t, err, "created again")
}

func TestABatchIsReadyBySizeOrByTime(t *testing.T) {
	s := newSite(t, 2)
	source, subject, err := s.open(t).Subject(api.From{Object: object, Options: api.Options{rowsOption: "3", waitOption: "5s"}}, "")
	require.NoError(t, err)
	ready := func(idle time.Duration) bool {
		is, err := source.(connector.Watcher).Ready(t.Context(), subject, nil, idle)
		require.NoError(t, err)
		return is
	}
	require.False(t, ready(time.Hour))
	s.send(numbered(0, 2)...)
	require.Equal(t, []bool{false, true}, []bool{ready(4 * time.Second), ready(5 * time.Second)})
	s.send(numbered(2, 3)...)
	require.True(t, ready(0))
}

func TestAvroKeepsItsTypes(t *testing.T) {
	s := newSite(t, 1)
	const definition = `{"type": "record", "name": "r", "fields": [
		{"name": "amount", "type": ["null", {"type": "bytes", "logicalType": "decimal", "precision": 23, "scale": 2}]},
		{"name": "day", "type": {"type": "int", "logicalType": "date"}}, {"name": "at", "type": {"type": "long", "logicalType": "timestamp-micros"}},
		{"name": "big", "type": "long"}, {"name": "raw", "type": "bytes"}, {"name": "id", "type": {"type": "string", "logicalType": "uuid"}},
		{"name": "none", "type": ["null", "string"]},
		{"name": "parts", "type": {"type": "array", "items": {"type": "bytes", "logicalType": "decimal", "precision": 5, "scale": 2}}}]}`
	s.registry.SeedSchema(name+"-value", 1, 7, sr.Schema{Schema: definition})
	amount, _ := new(big.Rat).SetString("-123456789012345678.90")
	at, id := time.Date(2026, 12, 31, 23, 59, 58, 123456000, time.UTC), "123e4567-e89b-12d3-a456-426614174000"
	value, err := avro.MustParse(definition).AppendEncode([]byte{0, 0, 0, 0, 7}, map[string]any{
		"amount": amount, "day": at.Truncate(24 * time.Hour), "at": at, "big": int64(1<<62 + 1), "raw": []byte{10, 255}, "id": id, "none": nil, "parts": []any{big.NewRat(1, 4)},
	})
	require.NoError(t, err)
	s.send(string(value))
	result, err := sourcetest.Read(t.Context(), s.open(t), sourcetest.Query{Object: object})
	require.NoError(t, err)
	require.Equal(t, batch.Type{Kind: batch.Decimal, Precision: 23, Scale: 2}, result.Schema.Fields[0].Type)
	require.Equal(t, [][]string{{"-123456789012345678.90", "2026-12-31", "2026-12-31T23:59:58.123456Z", "4611686018427387905", "0AFF", id, null, `["0.25"]`}}, result.Rows)
}

func FuzzJSONRecord(f *testing.F) {
	f.Add([]byte(`{"a": -1.5e3, "b": "x\u00e9", "c": {"d": [null]}, "e": true, "f": null}`))
	f.Fuzz(func(t *testing.T, record []byte) {
		members, err := decodeJSON(new(scratch), record)
		if err == nil {
			require.True(t, json.Valid(record))
		}
		for _, m := range members {
			require.True(t, utf8.Valid(m.text))
		}
	})
}
