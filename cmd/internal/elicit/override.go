package elicit

import "mcpcall/cmd/internal/arguments"

// Override answers forms from these answers alone, and prompts nobody, until restore is called.
func (r *Responder) Override(answers arguments.Assignments) (restore func()) {
	r.asking.Lock()
	defer r.asking.Unlock()
	before := r.options
	own := before
	own.Answers = answers
	own.ReadLine = nil
	r.options = own
	return func() {
		r.asking.Lock()
		defer r.asking.Unlock()
		r.options = before
	}
}
