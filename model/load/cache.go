package load

import (
	"slices"
	"sync"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A parser reads the program of a step.
type parser func() (*ir.Module, error)

// A cache holds the programs of one log that were needed last.
type cache struct {
	file   string
	mu     sync.Mutex
	recent []cached // newest first
}

type cached struct {
	key     int
	program parser // parses once
}

func (c *cache) get(key int, parse parser) (*ir.Module, error) { return c.find(key, parse)() }

func (c *cache) find(key int, parse parser) parser {
	c.mu.Lock()
	defer c.mu.Unlock()
	var found cached
	if i := slices.IndexFunc(c.recent, func(r cached) bool { return r.key == key }); i >= 0 {
		found = c.recent[i]
		c.recent = slices.Delete(c.recent, i, i+1)
	} else {
		found = cached{key, sync.OnceValues(func() (*ir.Module, error) {
			m, err := parse()
			if err != nil {
				return nil, inFile(c.file, err)
			}
			return m, nil
		})}
	}
	c.recent = slices.Insert(c.recent[:min(len(c.recent), keptPrograms-1)], 0, found)
	return found.program
}
