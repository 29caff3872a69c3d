package contract

// WordDiff shows how one text becomes another, as in "a [-red-]{+blue+} door". It is short, and escaped.
func WordDiff(before, after string) string { return changedWords(before, after) }
