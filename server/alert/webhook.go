package alert

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector/egress"
)

func (c *Channel) post(ctx context.Context, message api.AlertMessage) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	signature := hmac.New(sha256.New, []byte(c.secret))
	signature.Write([]byte(timestamp + "."))
	signature.Write(body)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Spile")
	request.Header.Set("Spile-Timestamp", timestamp)
	request.Header.Set("Spile-Signature", "sha256="+hex.EncodeToString(signature.Sum(nil)))
	request.Close = true
	reply, err := egress.Client(egress.Transport(c.encryption)).Do(request)
	if err != nil {
		return err
	}
	// The body is never read, so that a channel is no way to fetch pages from inside the network.
	defer reply.Body.Close()
	switch status := reply.StatusCode; status / 100 {
	case 2:
		return nil
	case 3:
		return fmt.Errorf("it answered %d, and Spile follows no redirect", status)
	default:
		return fmt.Errorf("it answered %d %s", status, http.StatusText(status))
	}
}
