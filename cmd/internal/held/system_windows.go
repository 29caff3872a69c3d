package held

import "io/fs"

// A user's temporary folder is that user's alone.
func isOwn(fs.FileInfo) bool          { return true }
func isOpenToOthers(fs.FileInfo) bool { return false }

// endMarked has nothing to do, since a server's Job Object ends with its holder.
func endMarked(string) {}
