package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// BasePath is where the API's operations are served.
const BasePath = "/api/v1"

// MaxRequestBytes is the size of the largest request body that a server reads.
const MaxRequestBytes = 4 << 20

// maxProblemBytes bounds what is read of an error reply, which may come from a proxy, or hold a failed call.
const maxProblemBytes = 64 << 20

// Client calls a Spile server. An error that the server reports is a [*Problem].
type Client struct {
	server string
	token  string
	// HTTP makes the requests. The default follows no redirect, so that the token and the secrets
	// in a request go only to the server that was named.
	HTTP *http.Client
}

// NewClient returns a client of the server at an address such as https://spile.example.
func NewClient(server, token string) (*Client, error) {
	address, err := url.Parse(strings.TrimSpace(server))
	if err != nil || address.Host == "" || address.User != nil || address.RawQuery != "" ||
		address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("the server's address should look like https://spile.example or http://127.0.0.1:8080")
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{
		server: strings.TrimSuffix(strings.TrimRight(address.String(), "/"), BasePath),
		token:  strings.TrimSpace(token),
		HTTP:   &http.Client{CheckRedirect: stay},
	}, nil
}

type request struct {
	method, path   string
	query          url.Values
	body           any
	file           io.Reader // in place of body
	idempotencyKey string
}

// send returns a successful reply, whose body the caller closes.
func (c *Client) send(ctx context.Context, r request) (*http.Response, error) {
	var body bytes.Buffer
	if r.body != nil {
		if err := json.NewEncoder(&body).Encode(r.body); err != nil {
			return nil, err
		}
	}
	address := c.server + BasePath + r.path
	if len(r.query) > 0 {
		address += "?" + r.query.Encode()
	}
	content := io.Reader(&body)
	if r.file != nil {
		content = r.file
	}
	out, err := http.NewRequestWithContext(ctx, r.method, address, content)
	if err != nil {
		return nil, err
	}
	out.Header.Set("Authorization", "Bearer "+c.token)
	if r.body != nil {
		out.Header.Set("Content-Type", "application/json")
	} else if r.file != nil {
		out.Header.Set("Content-Type", "application/octet-stream")
		// A refusal can then come before the file is sent.
		out.Header.Set("Expect", "100-continue")
	}
	if r.idempotencyKey != "" {
		out.Header.Set("Idempotency-Key", r.idempotencyKey)
	}
	reply, err := c.HTTP.Do(out)
	if err != nil {
		return nil, err
	}
	if reply.StatusCode >= http.StatusMultipleChoices {
		defer reply.Body.Close()
		return nil, c.problem(reply)
	}
	return reply, nil
}

func (c *Client) problem(reply *http.Response) *Problem {
	var problem Problem
	if json.NewDecoder(io.LimitReader(reply.Body, maxProblemBytes)).Decode(&problem) != nil || problem.Detail == "" {
		problem = Problem{Title: http.StatusText(reply.StatusCode), Failure: Failure{
			Detail: fmt.Sprintf("%s answered %s, and not in the way of a Spile server", c.server, reply.Status),
			Advice: "Check the server's address, and any proxy before it.",
		}}
	}
	problem.Status = reply.StatusCode
	return &problem
}

// call makes a request whose reply is JSON.
func call[T any](ctx context.Context, c *Client, r request) (T, error) {
	var result T
	reply, err := c.send(ctx, r)
	if err != nil {
		return result, err
	}
	defer reply.Body.Close()
	if err := json.NewDecoder(reply.Body).Decode(&result); err != nil {
		return result, fmt.Errorf("read the reply of %s: %w", c.server, err)
	}
	return result, nil
}

func get[T any](ctx context.Context, c *Client, path string, query url.Values) (T, error) {
	return call[T](ctx, c, request{method: http.MethodGet, path: path, query: query})
}

func post[T any](ctx context.Context, c *Client, path string, body any) (T, error) {
	return call[T](ctx, c, request{method: http.MethodPost, path: path, body: body})
}

// do makes a request whose reply has no body.
func (c *Client) do(ctx context.Context, method, path string) error {
	reply, err := c.send(ctx, request{method: method, path: path})
	if err != nil {
		return err
	}
	return reply.Body.Close()
}

// values builds a query from names and values in turn, leaving out the empty ones.
func values(pairs ...string) url.Values {
	query := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return query
}

func (p Paging) values(pairs ...string) url.Values {
	return values(append(pairs, "limit", strconv.Itoa(p.Size()), "cursor", p.Cursor)...)
}

func (s Subject) values(pairs ...string) url.Values {
	query := values(append(pairs, "connection", s.Connection, "object", s.Object, "amounts", s.Amounts)...)
	for name, value := range s.Options {
		query.Add("option", name+"="+value)
	}
	return query
}
