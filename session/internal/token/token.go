// Package token is what a transport knows of a layer beneath it that gets tokens.
package token

// Source is a RoundTripper that may stop to get a token, perhaps from a person.
type Source interface {
	// Wait returns when no token is on its way.
	Wait()
}

// Failure marks a Source's own errors, which are not the network's.
type Failure struct{ Err error }

func (f Failure) Error() string { return f.Err.Error() }
func (f Failure) Unwrap() error { return f.Err }
