package elicit

import (
	"slices"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/schema"
)

// NoteUnanswered makes the current request fail, for a question that never got here.
func (r *Responder) NoteUnanswered(cause *failure.Error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unanswered = cause
}

// Doubt says that the next question may be about another's call, which was given up.
func (r *Responder) Doubt() { r.isInDoubt.Store(true) }

// checkDoubt lets only a person, or an answer to one of its own fields, accept a question
// that may be another's. Consent that was meant for this call must not go to that one.
func (r *Responder) checkDoubt(fields []schema.Property, given action) error {
	isAnswered := func(field schema.Property) bool {
		_, found := r.options.Answers.Find(field.Name)
		return found
	}
	if !r.isInDoubt.Swap(false) || slices.ContainsFunc(fields, isAnswered) || given == "" && r.canAsk() {
		return nil
	}
	return noAnswer("it may be about an earlier call to this session, which was given up").
		WithHint("if the question belongs to this call, run the command again")
}
