package holder

import (
	"path/filepath"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/held"
	"mcpcall/cmd/internal/secret"
	"mcpcall/jsonrpc"
)

// masked returns an error without secrets, for a caller that may not know them all.
func (h *holder) masked(err error) *failure.Error { return maskError(err, h.secrets.Redact, h.secrets) }

// noteSecrets remembers those in a caller's arguments or answer, which the server may repeat on stderr.
func (h *holder) noteSecrets(object string) {
	const maxSearched = 64 << 10
	if len(object) <= maxSearched {
		h.unwritten.AddJSON(object)
	}
}

// forDisk also masks the callers' secrets, what only looks like one, and each value that
// the launch has set, since a file outlasts the session.
func (h *holder) forDisk(record held.Record) held.Record {
	for _, setting := range h.launch.Target.Settings() {
		if !filepath.IsAbs(setting.Value) {
			h.unwritten.Add(setting.Value)
		}
	}
	mask := func(text string) string { return secret.Logged.MaskText(h.unwritten.Redact(text)) }
	record.Reason = maskError(record.Reason, mask, &h.unwritten)
	return record
}

func maskError(err error, mask func(string) string, inData *secret.Masker) *failure.Error {
	each := func(texts []string) []string {
		var masked []string
		for _, text := range texts {
			masked = append(masked, mask(text))
		}
		return masked
	}
	explained := failure.Explain(err)
	explained.Message = mask(explained.Message)
	explained.Hints = each(explained.Hints)
	explained.Stderr = each(explained.Stderr)
	if rpc := explained.RPC; rpc != nil {
		explained.RPC = &jsonrpc.Error{Code: rpc.Code, Message: mask(rpc.Message), Data: inData.JSON(rpc.Data)}
	}
	return explained
}
