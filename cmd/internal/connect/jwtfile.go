package connect

import (
	"os"
	"strings"

	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/textfile"
)

// JWTFile is the file of --jwt-bearer or --id-token.
type JWTFile struct {
	Text string // as it was at the start
	Path string // "" for a pipe, which can be read only once
}

// ReadJWTFile reads a file that holds one JWT. Its errors quote nothing of it.
func ReadJWTFile(path string) (JWTFile, error) {
	const maxJWTFile = 1 << 20
	_, afterStart, _ := strings.Cut(path, "eyJ")
	info, statErr := os.Stat(path)
	if statErr != nil && strings.Count(afterStart, ".") >= 2 {
		const fix = `write it to a file, or give <(printf %s "$TOKEN")`
		return JWTFile{}, &textfile.Error{File: secret.Mask, Cause: "this is a JWT, where its file belongs", Fix: fix}
	}
	text, err := textfile.Read(path, maxJWTFile)
	if err != nil {
		return JWTFile{}, err
	}
	file := JWTFile{Text: secret.WithoutScheme(strings.TrimSpace(text))}
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_=."
	if strings.Count(file.Text, ".") < 2 || strings.Trim(file.Text, alphabet) != "" {
		const fix = "it must have the token alone, on one line, with no JSON or quotes around it"
		return JWTFile{}, &textfile.Error{File: path, Cause: "holds no JWT", Fix: fix}
	}
	if statErr == nil && info.Mode().IsRegular() && !strings.HasPrefix(path, "/dev/") {
		file.Path = path
	}
	return file, nil
}

// current reads the file again, since a platform replaces it before the token runs out.
func (f JWTFile) current() (string, error) {
	if f.Path == "" {
		return f.Text, nil
	}
	now, err := ReadJWTFile(f.Path)
	return now.Text, err
}
