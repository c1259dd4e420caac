// Package parallel runs work at once without losing a panic, which the
// commands and the explorer turn into a message.
package parallel

// Do runs the functions at once, and returns when all have. A panic in any of
// them then goes on in the caller.
func Do(work ...func()) {
	ends := make(chan func(), len(work))
	for _, do := range work {
		go func() {
			defer func() {
				p := recover()
				ends <- func() {
					if p != nil {
						panic(p)
					}
				}
			}()
			do()
		}()
	}
	for range work {
		defer (<-ends)()
	}
}
