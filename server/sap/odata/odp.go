package odata

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
)

// The properties that say what kind of change a row of an ODP is.
const (
	ChangeMode    = "ODQ_CHANGEMODE"
	EntityCounter = "ODQ_ENTITYCNTR"
)

// What SAP puts before a set's name to name its companions.
const (
	HistoryPrefix    = "DeltaLinksOf"
	subscribedPrefix = "SubscribedTo"
	terminatePrefix  = "TerminateDeltasFor"
)

const (
	trackChanges = "odata.track-changes"
	maxHistory   = 1_000_000
)

// Failures of a subscription.
var (
	ErrNotTracked      = errors.New("SAP did not confirm that it tracks changes, so no subscription was made")
	ErrCannotTerminate = errors.New("the service was generated without the function that ends a subscription")
	ErrDeclined        = errors.New("SAP did not end the subscription, unless it is already doing so")
	ErrStillListed     = errors.New("SAP still lists the tokens of the subscription that was ended")
)

var (
	tokenInLink = regexp.MustCompile(`(?:!deltatoken=|` + HistoryPrefix + `\w+\((?:DeltaToken=)?)'?([\w.-]+)`)
	flagInReply = regexp.MustCompile(`(?:Subscribed|Result)Flag(?:"\s*:|[^<>"]*(?:"[^<>]*)?>)\s*(true|false)\b`)
)

// TokenIn returns the delta token in a link, or "".
func TokenIn(link string) string {
	if plain, err := url.PathUnescape(link); err == nil {
		link = plain
	}
	if found := tokenInLink.FindStringSubmatch(link); found != nil {
		return found[1]
	}
	return ""
}

// Extraction is what one extraction from an ODP brought.
type Extraction struct {
	// Opened means that SAP began to answer, whatever happened then.
	Opened bool
	Rows   int64
	// Token is empty if SAP sent no delta link.
	Token string
}

// Peek reads an ODP's first rows, up to the read's limit, past its delta queue.
func (c *Client) Peek(ctx context.Context, read Read) error {
	target := read.target([]string{option("$top", strconv.FormatInt(read.Limit, 10))})
	return c.follow(ctx, &feed{request: request{target: target, header: read.header()}, decoder: NewDecoder(read.Properties), emit: read.Emit})
}

// Extract reads all rows of an ODP without subscribing.
func (c *Client) Extract(ctx context.Context, read Read) (Extraction, error) {
	return c.extract(ctx, read, &feed{request: request{target: read.target(nil)}})
}

// Subscribe reads all rows of an ODP and has SAP collect its changes from then on. That replaces any
// subscription of the same user to the set.
func (c *Client) Subscribe(ctx context.Context, read Read) (Extraction, error) {
	return c.extract(ctx, read, &feed{request: request{target: read.target(nil), once: true}, opened: func(header http.Header) error {
		if !strings.Contains(strings.ToLower(strings.Join(header.Values("Preference-Applied"), ",")), trackChanges) {
			return ErrNotTracked
		}
		return nil
	}})
}

// Changes reads what changed after a token. The filter is the one that the subscription was made with.
func (c *Client) Changes(ctx context.Context, read Read, token string) (Extraction, error) {
	return c.extract(ctx, read, &feed{request: request{target: at(read.Set.Path(), option("!deltatoken", "'"+token+"'")), once: true}})
}

// extract never sends $select: a BW provider would sum the rows that differ only in what is left out.
func (c *Client) extract(ctx context.Context, read Read, f *feed) (Extraction, error) {
	prefer := "odata.maxpagesize=" + strconv.Itoa(read.PageRows)
	if f.once {
		prefer = trackChanges + "," + prefer
	}
	f.header, f.decoder, f.emit = read.header(), NewDecoder(read.Properties), read.Emit
	f.header.Set("Prefer", prefer)
	err := c.follow(ctx, f)
	return Extraction{Opened: f.begun, Rows: f.rows, Token: f.token}, err
}

// HasHistory reports whether the service lists the set's delta tokens.
func (set *Set) HasHistory() bool { return set.Service.findSet(HistoryPrefix+set.Name) != nil }

// HistoryProperties are those of every list of delta tokens.
var HistoryProperties = []Property{
	{Field: batch.Field{Name: "DeltaToken", SourceType: edmString, Type: batch.Type{Kind: batch.Text}}},
	{Field: batch.Field{Name: "CreatedAt", SourceType: edmDateTime, Type: batch.Type{Kind: batch.Timestamp}}},
	{Field: batch.Field{Name: "IsInitialLoad", SourceType: "Edm.Boolean", Type: batch.Type{Kind: batch.Bool}}},
}

// History returns the tokens of this user's subscription, oldest first.
func (c *Client) History(ctx context.Context, set *Set) (tokens []api.DeltaToken, err error) {
	err = c.follow(ctx, &feed{
		request: request{target: at(set.Service.Path+"/"+HistoryPrefix+set.Name, ""), header: accepting(acceptJSON)},
		decoder: NewDecoder(HistoryProperties),
		emit: func(b *batch.Batch) error {
			defer b.Release()
			if len(b.Faults) > 0 || len(tokens) > maxHistory {
				return malformed("its list of delta tokens is damaged or endless")
			}
			for row := range b.Len() {
				tokens = append(tokens, api.DeltaToken{
					Token: b.Columns[0].Text(row), CreatedAt: batch.Instant(b.Columns[1].Int64s[row]), InitialLoad: b.Columns[2].Int32s[row] != 0,
				})
			}
			return nil
		},
	})
	// A token is a time stamp with a counter, and so sorts as text.
	slices.SortFunc(tokens, func(a, b api.DeltaToken) int { return cmp.Compare(a.Token, b.Token) })
	return tokens, err
}

// Subscribed asks whether this user has a subscription. The answer is nil if the service cannot say.
func (c *Client) Subscribed(ctx context.Context, set *Set) (*bool, error) {
	if !slices.Contains(set.Service.functions, subscribedPrefix+set.Name) {
		return nil, nil
	}
	subscribed, err := c.flag(ctx, set, subscribedPrefix, false)
	return &subscribed, err
}

// Terminate ends this user's subscription, if there is one. Its tokens can stay listed for minutes.
func (c *Client) Terminate(ctx context.Context, set *Set) error {
	if !slices.Contains(set.Service.functions, terminatePrefix+set.Name) {
		return ErrCannotTerminate
	}
	ended, err := c.flag(ctx, set, terminatePrefix, true)
	if err != nil || ended {
		return err
	}
	subscribed, err := c.Subscribed(ctx, set)
	if err == nil && subscribed != nil && *subscribed {
		return ErrDeclined
	}
	return err
}

// AwaitTermination waits until SAP lists no token of the subscription.
func (c *Client) AwaitTermination(ctx context.Context, set *Set, patience time.Duration) error {
	deadline := time.Now().Add(patience)
	for wait := 50 * time.Millisecond; ; wait = min(2*wait, 15*time.Second) {
		if tokens, err := c.History(ctx, set); err != nil || len(tokens) == 0 {
			return err
		} else if time.Now().After(deadline) {
			return fmt.Errorf("%w, after %s", ErrStillListed, patience)
		}
		if err := connector.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

func (c *Client) flag(ctx context.Context, set *Set, prefix string, once bool) (bool, error) {
	reply, err := c.document(ctx, request{target: at(set.Service.Path+"/"+prefix+set.Name, ""), header: accepting(acceptJSON), once: once})
	if err != nil {
		return false, err
	}
	found := flagInReply.FindSubmatch(reply)
	if found == nil {
		return false, malformed("%s%s returned no flag", prefix, set.Name)
	}
	return string(found[1]) == "true", nil
}
