package console

import (
	"bytes"
	"net/http"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/api/configfile"
)

func (c *console) configExport(w http.ResponseWriter, r *http.Request) error {
	config, err := c.service.Export(r.Context())
	if err != nil {
		return err
	}
	var file bytes.Buffer
	err = configfile.Write(&file, config)
	return sendFile(w, api.SchemaFile{Name: "spile.yaml", ContentType: "application/yaml", Content: file.Bytes()}, err)
}
