package survey

import (
	"context"
	"fmt"
	"sync"
	"time"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/spec"
	"mcpcall/session"
	"mcpcall/session/transport"
)

// Visit is what a survey learns of one server.
type Visit struct {
	report.Server
	Transport transport.Kind
	Listing   session.Listing    // of its tools
	Approval  *contract.Approval // nil if the lock has none
	// How it was asked. ReadContract clears a wait that made no difference.
	ClientCapabilities []string
	Settle             time.Duration

	// ReadContract fills these in. Comparable is Contract as far as Approval records it.
	Contract, Comparable contract.Contract

	target      connect.Target
	early       *contract.Contract // what it offered before the wait, if lock waited
	keepsEarly  bool               // the server did not last the wait
	skipsSkills bool               // the approval has none to compare them with
	secrets     *secret.Masker
	checker     *spec.Checker // of the latest attempt; nil unless the survey ChecksSpec

	mu     sync.Mutex // guards Warnings and the fields below while the connection is open
	faults int
	warned map[connect.Topic]int // the place of each topic's warning in Warnings
}

func (v *Visit) listTools(ctx context.Context, client *connect.Client) error {
	tools, err := client.List(ctx, session.Tools)
	if err != nil {
		return err
	}
	v.Listing = tools
	v.Tools = len(tools.Items)
	v.Revision = client.Server().Revision
	v.Transport = client.Server().Transport
	return nil
}

func (v *Visit) onWarning(warning connect.Warning) {
	// AddToolFaults reports these two in more detail.
	if warning.Topic != connect.TopicNoInputSchema && warning.Topic != connect.TopicRepeatedTool {
		v.addWarning(warning)
	}
}

func (v *Visit) addWarning(warning connect.Warning) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.warned != nil && warning.Topic != "" {
		v.warned[warning.Topic] = len(v.Warnings)
	}
	v.Warnings = append(v.Warnings, v.secrets.Redact(warning.Message))
	if warning.Fault {
		v.faults++
	}
}

// noteFailedAttempt leaves one line in place of the warnings of an attempt that
// is made again. earlier is the number of attempts before it.
func (v *Visit) noteFailedAttempt(earlier int, err error) {
	v.mu.Lock()
	v.Warnings = v.Warnings[:earlier]
	v.faults = 0
	v.mu.Unlock()
	v.addWarning(connect.Warning{Message: fmt.Sprintf("attempt %d failed: %s", earlier+1, failure.Explain(err).Message)})
}

// AddWarning adds a warning that is no fault of the server's.
func (v *Visit) AddWarning(message string) { v.addWarning(connect.Warning{Message: message}) }

// AddFault warns that the server broke the protocol.
func (v *Visit) AddFault(message string) {
	v.addWarning(connect.Warning{Message: message, Fault: true})
}

// AddToolFaults adds what an agent would trip on in the server's tools.
func (v *Visit) AddToolFaults() {
	var listed contract.Contract
	for _, tool := range v.Listing.Items {
		listed.Tools = append(listed.Tools, tool.Definition.Raw)
	}
	for _, fault := range contract.Faults(listed) {
		v.AddFault(fault)
	}
}

// Faults returns how many of the warnings are protocol faults.
func (v *Visit) Faults() int {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.faults
}
