package textfile

import (
	"io/fs"
	"os"
)

// keepOwner leaves a new file what its folder gives it.
func keepOwner(*os.File, fs.FileInfo) {}
