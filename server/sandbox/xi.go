package sandbox

import (
	"errors"
	"net/http"

	"github.com/spile-hq/spile/server/sandbox/hub"
	"github.com/spile-hq/spile/server/sandbox/plain"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// PlainAdapter returns the system's XI plain HTTP adapter. A [Fault] reaches it as [plain.Call], with
// the interface as its table.
func (s *System) PlainAdapter() *plain.Adapter { return s.plain }

func (s *System) servePlainAdapter(w http.ResponseWriter, r *http.Request) {
	user, password, given := r.BasicAuth()
	if given {
		_, err := s.Logon(r.Context(), rfc.Credentials{User: user, Password: password, Client: r.URL.Query().Get("sap-client")})
		given = err == nil
	}
	if !given {
		w.Header().Set("Www-Authenticate", `Basic realm="SAP NetWeaver Application Server"`)
		http.Error(w, "Logon failed", http.StatusUnauthorized)
		return
	}
	err := odataHost{s}.Run(r, plain.Call, r.URL.Query().Get("interface"), func() (hub.Reply, error) {
		status, err := s.plain.Take(r)
		return func(func(func()) error) error { w.WriteHeader(status); return nil }, err
	})
	refusal, refused := errors.AsType[*plain.Refusal](err)
	page, isPage := errors.AsType[hub.StatusPage](err)
	fault, isFault := errors.AsType[*rfc.Error](err)
	switch {
	case err == nil:
	case refused:
		refusal.Write(w)
	case isPage:
		http.Error(w, http.StatusText(int(page)), int(page))
	case isFault && fault.Failure == rfc.Exception:
		plain.Refuse(fault.Key, "The message was refused").Write(w)
	case isFault && fault.Failure == rfc.Dump:
		http.Error(w, fault.Key, http.StatusInternalServerError)
	default:
		panic(http.ErrAbortHandler)
	}
}
