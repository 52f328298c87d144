package secrecy_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
)

// listen starts a host that talks to each connection and then closes it.
func (p *plant) listen(talk func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(p, err)
	p.Cleanup(func() { require.NoError(p, listener.Close()) })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				talk(conn)
				_ = conn.Close()
			}()
		}
	}()
	return listener.Addr().String()
}

// mailServer repeats the line that holds the password in its refusal.
func (p *plant) mailServer(method string) string {
	return p.listen(func(conn net.Conn) {
		fmt.Fprint(conn, "220 ready\r\n")
		prompts := 0
		for lines := bufio.NewScanner(conn); lines.Scan(); {
			switch line := lines.Text(); {
			case strings.HasPrefix(line, "EHLO"):
				fmt.Fprintf(conn, "250-hello\r\n250 AUTH %s\r\n", method)
			case method == "LOGIN" && prompts < 2:
				prompts++
				fmt.Fprint(conn, "334 Pz8/\r\n")
			default:
				fmt.Fprintf(conn, "500 not understood: %s\r\n", line)
			}
		}
	})
}

func (p *plant) failToAlert() {
	notHTTP := p.listen(func(conn net.Conn) {
		if request, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
			_, _ = io.Copy(io.Discard, request.Body) // Closing with the body unread would reset the connection.
			fmt.Fprintf(conn, "unknown:%s\r\n", request.RequestURI)
		}
	})
	mailboxes := api.ChannelSettings{From: "spile@bank.example", To: []string{"ops@bank.example"}}
	for name, input := range map[string]api.ChannelInput{
		"hook":  {URL: "http://" + notHTTP + "/" + hookPath, Secret: signingKey},
		"plain": {URL: "smtp://mail-user@" + p.mailServer("PLAIN"), Secret: mailPassword, ChannelSettings: mailboxes},
		"login": {URL: "smtp://mail-user@" + p.mailServer("LOGIN"), Secret: mailPassword, ChannelSettings: mailboxes},
	} {
		_, err := p.Client.SaveChannel(p.Context(), name, input)
		require.NoError(p, err)
		require.ErrorContains(p, p.Client.TestChannel(p.Context(), name), "***", name)
	}
}

// provider starts an identity provider that refuses every code with all that it was sent.
func (p *plant) provider() string {
	echo := p.echo()
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/auth" {
			http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+url.Values{"code": {"c"}, "state": {r.FormValue("state")}}.Encode(), http.StatusFound)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"issuer": "http://%s", "authorization_endpoint": "http://%[1]s/auth", "token_endpoint": "http://%s/token"}`, r.Host, echo)
	}))
	p.Cleanup(provider.Close)
	return provider.URL
}

func (p *plant) failToSignIn() {
	stranger := p.Stranger()
	stranger.Transport = tap{stranger.Transport, p.evidence}
	require.Contains(p, p.get(stranger, auth.StartPath, ""), "Not signed in")
	require.Contains(p, p.Log(), "answered the code with status 400")
}
