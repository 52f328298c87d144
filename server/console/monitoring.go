package console

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/service"
	"github.com/spile-hq/spile/views"
	"github.com/spile-hq/spile/views/ui"
)

func (c *console) workerList(w http.ResponseWriter, r *http.Request) error {
	workers, err := c.service.Workers(r.Context())
	if err != nil {
		return err
	}
	return show(w, r, views.Workers(workers))
}

func (c *console) showAlerts(w http.ResponseWriter, r *http.Request, status int, page views.AlertsPage) (err error) {
	if page.Channels, err = c.service.Channels(r.Context()); err != nil {
		return err
	}
	if page.Alerts, err = c.service.Alerts(r.Context()); err != nil {
		return err
	}
	return render(w, r, status, views.Alerts(page))
}

func (c *console) alertList(w http.ResponseWriter, r *http.Request) error {
	return c.showAlerts(w, r, http.StatusOK, views.AlertsPage{})
}

func (c *console) channelTest(w http.ResponseWriter, r *http.Request) error {
	page, status := views.AlertsPage{Tested: pathName(r)}, http.StatusOK
	if err := c.service.TestChannel(r.Context(), page.Tested); err != nil {
		page.Problem = c.problem(r, err)
		status = page.Problem.Status
	}
	return c.showAlerts(w, r, status, page)
}

// channelForm is the form of the channel in the path, or else of a new one of the kind in the query.
func (c *console) channelForm(r *http.Request) (views.ChannelForm, error) {
	channels, err := c.service.Channels(r.Context())
	name := pathName(r)
	if err != nil || name == "" {
		return views.ChannelForm{Channel: api.Channel{Kind: r.Form.Get("kind")}, New: true}, err
	}
	i := slices.IndexFunc(channels, func(channel api.Channel) bool { return channel.Name == name })
	if i < 0 {
		return views.ChannelForm{}, service.NewProblem(http.StatusNotFound, fmt.Sprintf("there is no alert channel %q", name), "")
	}
	return views.ChannelForm{Channel: channels[i]}, nil
}

func (c *console) channelEdit(w http.ResponseWriter, r *http.Request) error {
	form, err := c.channelForm(r)
	if err != nil {
		return err
	}
	return show(w, r, views.EditChannel(form))
}

func readChannel(r *http.Request) api.ChannelInput {
	field := func(name string) string { return strings.TrimSpace(r.PostForm.Get(name)) }
	settings := api.ChannelSettings{From: field("from"), CACert: field("ca_cert"), Plaintext: field("plaintext") == "true"}
	for line := range strings.Lines(field("to")) {
		if line = strings.Trim(line, " \t\r\n,;"); line != "" {
			settings.To = append(settings.To, line)
		}
	}
	return api.ChannelInput{URL: field("url"), Secret: r.PostForm.Get("secret"), ChannelSettings: settings}
}

func (c *console) channelSave(w http.ResponseWriter, r *http.Request) error {
	form, err := c.channelForm(r)
	if err != nil {
		return err
	}
	input, save := readChannel(r), c.service.SaveChannel
	form.ChannelSettings = input.ChannelSettings
	if form.New {
		form.Name, save = strings.TrimSpace(r.PostForm.Get("name")), c.service.AddChannel
	}
	if _, err := save(r.Context(), form.Name, input); err != nil {
		form.Problem = c.problem(r, err)
		return render(w, r, form.Problem.Status, views.EditChannel(form))
	}
	return redirect(w, r, ui.Alerts.URL)
}

func (c *console) channelDelete(w http.ResponseWriter, r *http.Request) error {
	if err := c.service.DeleteChannel(r.Context(), pathName(r)); err != nil {
		return err
	}
	return redirect(w, r, ui.Alerts.URL)
}
