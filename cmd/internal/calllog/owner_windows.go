package calllog

import "io/fs"

// isOursAlone holds on Windows, where each user has a temporary folder of their own.
func isOursAlone(fs.FileInfo) bool { return true }
