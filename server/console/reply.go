package console

import (
	"errors"
	"net/http"

	"github.com/a-h/templ"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/service"
	"github.com/spile-hq/spile/views"
)

// handler returns an error only if it has written nothing; the error is then shown to the person.
type handler func(http.ResponseWriter, *http.Request) error

// maxForm is the most bytes that a form may hold.
const maxForm = 1 << 20

func (c *console) handle(h handler) http.HandlerFunc { return c.handleUpTo(maxForm, h) }

func (c *console) handleUpTo(limit int64, h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, limit)
		err := parseForm(r)
		if err == nil {
			err = h(w, r)
		}
		if err == nil {
			return
		}
		problem := c.problem(r, err)
		if !isPart(r) {
			_ = render(w, r, problem.Status, views.ProblemPage(problem, cameFrom(r)))
			return
		}
		w.Header().Set("HX-Reselect", "#problem")
		_ = render(w, r, problem.Status, views.ProblemPart(problem))
	}
}

func parseForm(r *http.Request) error {
	err := r.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return service.NewProblem(http.StatusRequestEntityTooLarge, "The form holds more than 1 MiB.", "Shorten its longest field.")
	}
	if err != nil {
		return service.NewProblem(http.StatusBadRequest, "The address or the form is malformed.", "If you pasted a link, check that it is whole.")
	}
	return nil
}

func notFound(http.ResponseWriter, *http.Request) error {
	return service.NewProblem(http.StatusNotFound, "There is no page at this address.", "Check the link, or search the catalogue.")
}

// problem explains an error to the person, and logs it if it is Spile's own.
func (c *console) problem(r *http.Request, err error) *api.Problem {
	problem := service.Problem(err)
	service.RecordDenial(r.Context(), problem)
	if problem.Status == http.StatusInternalServerError && r.Context().Err() == nil {
		c.log.ErrorContext(r.Context(), "a console request failed", "method", r.Method, "path", r.URL.Path, "error", err)
	}
	return problem
}

// isForbidden tells that a page must do without a part which the person's role does not allow.
func isForbidden(err error) bool {
	return err != nil && service.Problem(err).Status == http.StatusForbidden
}

// isPart reports whether htmx is asking, to replace a part of a page.
func isPart(r *http.Request) bool { return r.Header.Get("HX-Request") == "true" }

// render sends nothing unless the whole view could be drawn.
func render(w http.ResponseWriter, r *http.Request, status int, view templ.Component) error {
	page := templ.GetBuffer()
	defer templ.ReleaseBuffer(page)
	if err := view.Render(r.Context(), page); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", auth.RetryAfter)
	}
	w.WriteHeader(status)
	// A browser that has gone cannot be told so.
	_, _ = page.WriteTo(w)
	return nil
}

func show(w http.ResponseWriter, r *http.Request, view templ.Component) error {
	return render(w, r, http.StatusOK, view)
}

// redirect moves the whole window, also when only a part of it asked.
func redirect(w http.ResponseWriter, r *http.Request, address string) error {
	if isPart(r) {
		w.Header().Set("HX-Redirect", address)
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	http.Redirect(w, r, address, http.StatusSeeOther)
	return nil
}

// attach makes the reply a download, which no browser shows as a page.
func attach(w http.ResponseWriter, name, contentType string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Disposition", service.Attachment(name))
}
