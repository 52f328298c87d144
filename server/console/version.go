package console

import (
	"cmp"
	"net/http"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/views"
)

// basedOn returns the revision that a form was opened at, or the one that the person chose to save over.
func basedOn(r *http.Request) int64 {
	return number(cmp.Or(r.PostForm.Get(views.SaveOver), r.PostForm.Get("revision")))
}

func (c *console) versionList(w http.ResponseWriter, r *http.Request) error {
	versions, err := c.service.PipelineVersions(r.Context(), pathName(r), paging(r))
	if err != nil {
		return err
	}
	pipeline, err := c.service.Pipeline(r.Context(), pathName(r))
	if err != nil {
		return err
	}
	return show(w, r, views.Versions(pipeline, listing(r, versions)))
}

func (c *console) versionRestore(w http.ResponseWriter, r *http.Request) error {
	request := api.Restoration{Version: number(r.Form.Get("version")), Revision: number(r.Form.Get("revision"))}
	if _, err := c.service.RestorePipeline(r.Context(), pathName(r), request); err != nil {
		return err
	}
	return redirect(w, r, views.VersionsURL(pathName(r)))
}
