package survey

import (
	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/secret"
)

// NewVisit is for a caller that makes its own connection to one server, and wants
// its protocol faults. It must open that connection with the Watch.
func NewVisit(target connect.Target, secrets *secret.Masker) (*Visit, connect.Watch) {
	visit := &Visit{target: target, secrets: secrets}
	return visit, visit.watch(true)
}
