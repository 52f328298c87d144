package console

import (
	"net/http"

	"github.com/spile-hq/spile/views"
)

func (c *console) flowShow(w http.ResponseWriter, r *http.Request) error {
	flows, err := c.service.Flows(r.Context())
	if err != nil {
		return err
	}
	return show(w, r, views.Flows(flows, views.ReadFlowQuery(r.Form)))
}
