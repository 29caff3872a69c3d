package contract

// skillFiles compares the files of the skill at path, each of which has a digest.
func (d *differ) skillFiles(path string, beforeList, afterList *node) {
	before, after := filesByURI(beforeList), filesByURI(afterList)
	if before == nil || after == nil {
		return // the caller reports it as plain data
	}
	for _, uri := range keysOfBoth(before, after) {
		was, is := before[uri], after[uri]
		change := "changed"
		switch {
		case was == is:
			continue
		case was == "":
			change = "added"
		case is == "":
			change = "removed"
		}
		d.add(Review, path, "file "+change+": "+displayName(uri), was, is)
	}
}

// filesByURI returns nil unless files is a list in which each has a URI of its own.
func filesByURI(files *node) map[string]string {
	byURI := map[string]string{}
	for _, file := range files.Elements() {
		byURI[file.Get("uri").Str()] = file.Text()
	}
	if len(byURI) == 0 || len(byURI) != len(files.Elements()) {
		return nil
	}
	return byURI
}
