package installer

import "golang.org/x/sys/windows/registry"

func readRegistry(path string) string {
	key, err := registry.OpenKey(registry.CURRENT_USER, path, registry.QUERY_VALUE)
	if err != nil {
		return ""
	}
	defer key.Close()
	value, _, _ := key.GetStringValue("")
	return value
}

func writeRegistry(path, value string) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, path, registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	return key.SetStringValue("", value)
}

func deleteRegistry(path string) error { return registry.DeleteKey(registry.CURRENT_USER, path) }
