package console

import (
	"net/http"
	"strings"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/service"
	"github.com/spile-hq/spile/views"
)

// auditFilter reads the search form, whose days are in UTC and include the last.
func auditFilter(r *http.Request) (filter api.AuditFilter, err error) {
	field := func(name string) string { return strings.TrimSpace(r.Form.Get(name)) }
	filter = api.AuditFilter{Actor: field("actor"), Action: field("action"), Subject: field("subject"), Text: field("text")}
	if field("from") != "" {
		filter.From, err = time.Parse(time.DateOnly, field("from"))
	}
	if field("to") != "" && err == nil {
		filter.Until, err = time.Parse(time.DateOnly, field("to"))
		filter.Until = filter.Until.AddDate(0, 0, 1)
	}
	if err != nil || filter.Until.Year() > 9999 {
		return filter, service.NewProblem(http.StatusUnprocessableEntity, "One of the days is no date.", "Write it like 2027-01-31.")
	}
	return filter, nil
}

func (c *console) auditSearch(w http.ResponseWriter, r *http.Request) error {
	filter, err := auditFilter(r)
	if err != nil {
		return err
	}
	entries, err := c.service.Audit(r.Context(), api.AuditQuery{AuditFilter: filter, Paging: paging(r)})
	if err != nil {
		return err
	}
	return show(w, r, views.Audit(listing(r, entries)))
}

func (c *console) auditFile(w http.ResponseWriter, r *http.Request) error {
	filter, err := auditFilter(r)
	if err != nil {
		return err
	}
	file, err := c.service.ExportAudit(r.Context(), filter, r.Form.Get("format"))
	return sendStream(w, file, err)
}

func (c *console) auditVerify(w http.ResponseWriter, r *http.Request) error {
	check := api.AuditCheck{Head: strings.TrimSpace(r.PostForm.Get("head"))}
	verdict, err := c.service.VerifyAudit(r.Context(), check)
	if err != nil {
		return err
	}
	return show(w, r, views.AuditVerdict(check, verdict))
}
