package report

import (
	"encoding/json"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/secret"
)

// JSON returns the server as check's report has it, for another report to hold and escape.
func (s Server) JSON(secrets *secret.Masker) json.RawMessage {
	return json.RawMessage(jsontext.Marshal(newServerJSON(s, secrets)))
}
