package installer

import (
	"io/fs"
	"path"
)

// StoreFiles returns the extension as a store takes it, by slash-separated name:
// without the key, since a store assigns the id, and with nothing else of the repository.
func StoreFiles(files fs.FS) (map[string][]byte, error) {
	code, err := readTree(files, codeFolder)
	if err != nil {
		return nil, err
	}
	contents := map[string][]byte{}
	for name, content := range code {
		contents[path.Join(codeFolder, name)] = content
	}
	contents[manifestName], err = editManifest(files, func(manifest map[string]any) { delete(manifest, "key") })
	return contents, err
}
