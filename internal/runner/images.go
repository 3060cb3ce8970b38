package runner

import (
	"maps"
	"sync"

	"trapstreet/internal/workspace"
)

// imageNotes counts the images whose digests a run's state has.
type imageNotes struct {
	sync.Mutex
	saved int
}

// headerWithImages adds those that have been made ready since the run was opened.
func (r *Run) headerWithImages() workspace.Header {
	header := r.Header
	if r.plan.Images != nil {
		header.Run.Images = withImages(header.Run.Images, r.plan.Images.Digests())
	}
	return header
}

// noteImages saves the digests as they become known, so that a resumed run still has them.
func (r *Run) noteImages() error {
	r.images.Lock()
	defer r.images.Unlock()
	header := r.headerWithImages()
	if len(header.Run.Images) == r.images.saved {
		return nil
	}
	r.images.saved = len(header.Run.Images)
	return r.Dir.SaveState(header, r.plan.Record())
}

// withImages keeps the digest that an image had for the run's earlier cases, beside any other that it has now.
func withImages(earlier, now map[string]string) map[string]string {
	images := map[string]string{}
	maps.Copy(images, now)
	for name, digest := range earlier {
		if images[name] != "" && images[name] != digest {
			name += " (earlier)"
		}
		images[name] = digest
	}
	return images
}
