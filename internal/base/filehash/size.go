package filehash

import (
	"math"
	"os"
	"strings"
)

// Size is that of some files.
type Size struct {
	Bytes int64
	// IsEstimate is set when only a sample of them was looked at.
	IsEstimate bool
}

// Add counts another size in.
func (s *Size) Add(other Size) {
	s.Bytes += other.Bytes
	s.IsEstimate = s.IsEstimate || other.IsEstimate
}

// DiskUse adds up the sizes of the files below a folder, without following links.
func DiskUse(dir string) int64 { return SampleDiskUse(dir, math.MaxInt).Bytes }

// SampleDiskUse is DiskUse, which goes into only a sample of each folder's folders, and lets those stand for the rest.
// A hidden folder is of another kind than its neighbours, and so is always counted.
func SampleDiskUse(path string, mostFolders int) (total Size) {
	info, err := os.Lstat(path)
	if err != nil {
		return total
	}
	total.Bytes = info.Size()
	if !info.IsDir() {
		return total
	}
	var folders []string
	for _, entry := range entries(path) {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			folders = append(folders, entry.Name())
		} else {
			total.Add(SampleDiskUse(path+"/"+entry.Name(), mostFolders))
		}
	}
	var sample Size
	taken := min(len(folders), mostFolders)
	for i := range taken {
		sample.Add(SampleDiskUse(path+"/"+folders[i*len(folders)/taken], mostFolders))
	}
	if taken < len(folders) {
		sample = Size{Bytes: sample.Bytes / int64(taken) * int64(len(folders)), IsEstimate: true}
	}
	total.Add(sample)
	return total
}

// entries are in the file system's order, which on most is as good as shuffled.
func entries(dir string) []os.DirEntry {
	file, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer file.Close()
	list, _ := file.ReadDir(-1)
	return list
}
