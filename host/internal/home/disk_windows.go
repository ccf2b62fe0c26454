package home

import "golang.org/x/sys/windows"

func freeBytes(dir string) (free uint64, known bool) {
	path, err := windows.UTF16PtrFromString(dir)
	known = err == nil && windows.GetDiskFreeSpaceEx(path, &free, nil, nil) == nil
	return free, known
}
