package diff

import (
	"slices"
	"sort"
)

// A pairing matches the nodes of two graphs, best first. A pair scores for
// what its nodes say themselves, for their names, and for neighbours that are
// already paired. Each pair that is accepted proposes its neighbours, so sure
// matches spread into code that looks the same everywhere:
//
//	Before:  load ─ add ─ add ─ call f     The calls are anchors: each side has
//	           3     2     1      0        only one. They are paired first, and
//	After:   load ─ add ─ add ─ call f     the rest in the order of the numbers.
//
// Proposals wait in one queue for each score. A score is worked out again when
// its turn comes, since a neighbour may have been paired elsewhere by then.
//
// Scoring a pair and proposing from it take bounded time for each link, so the
// whole is nearly linear.
type pairing struct {
	graphs  [2]*graph
	mates   [2][]node
	anchors []node // for a node of Before, the only one of After that looks like it
	names   []node // and the only one that is called like it

	// affinity scores two nodes by their own content, or returns never.
	affinity func(a, b node) int

	nameWeight, numberWeight int

	queue [topScore + 1][][2]node
	best  int // no queue above it holds anything
}

// What evidence is worth, and how much a pair needs.
const (
	never    = -1000
	enough   = 7
	topScore = 47

	forSameRole  = 3 // a paired neighbour, linked in the same role
	forOtherRole = 2
	forConflict  = -1 // a paired neighbour whose mate is not linked
	mostForLinks = 9
	forOrder     = 1 // a paired neighbour in the file
	forView      = 1
	forAnchor    = 2
	forName      = 5
	forNumber    = 3
)

// A keyFunc sorts nodes into groups of likely mates. Key 0 is no group.
type keyFunc func(s Side, n node) hash

func newPairing(graphs [2]*graph) *pairing {
	p := &pairing{graphs: graphs}
	for s, g := range graphs {
		g.finish()
		p.mates[s] = filled(int(g.len()), noNode)
	}
	p.anchors = slices.Clone(p.mates[Before])
	for view := range graphs[Before].views {
		p.findUnique(p.anchors, func(s Side, n node) hash { return graphs[s].views[view][n] })
	}
	p.findUnique(p.anchors, p.byLabel)
	p.names = slices.Clone(p.mates[Before])
	p.findUnique(p.names, func(s Side, n node) hash {
		if symbol := graphs[s].symbols[n]; symbol.Name != "" {
			return hashText(stem(symbol.Name))
		}
		return hash(graphs[s].symbols[n].Num)
	})
	p.weighNames()
	return p
}

func (p *pairing) byLabel(s Side, n node) hash { return p.graphs[s].labels[n] }

// findUnique fills the gaps of found with the nodes whose key occurs once on
// each side.
func (p *pairing) findUnique(found []node, key keyFunc) {
	const several = -2
	only := make(map[hash][2]node, len(found))
	for _, s := range sides {
		for n := range p.graphs[s].len() {
			k := key(s, n)
			switch seen, ok := only[k]; {
			case k == 0 || !ok && s == After:
			case !ok:
				only[k] = [2]node{n, noNode}
			case s == After && seen[After] == noNode:
				only[k] = [2]node{seen[Before], n}
			default:
				only[k] = [2]node{seen[Before], several}
			}
		}
	}
	for _, pair := range only {
		if pair[After] >= 0 && found[pair[Before]] == noNode {
			found[pair[Before]] = pair[After]
		}
	}
}

// weighNames decides whether names and numbers are evidence. They are only if
// they survived the pass, and the anchors tell: names count if two thirds of the
// anchors kept theirs, and numbers if four fifths did.
func (p *pairing) weighNames() {
	// With no anchor to go by, names are trusted and numbers are not.
	namesKept, names := 1, 1
	numbersKept, numbers := 0, 1
	for a, b := range p.anchors {
		if b == noNode {
			continue
		}
		x, y := p.graphs[Before].symbols[a], p.graphs[After].symbols[b]
		if x.Name != "" && y.Name != "" {
			names++
			if stem(x.Name) == stem(y.Name) {
				namesKept++
			}
		} else if x.Name == y.Name && x.Num != 0 {
			numbers++
			if x.Num == y.Num {
				numbersKept++
			}
		}
	}
	if 3*namesKept >= 2*names {
		p.nameWeight = forName
	}
	if 5*numbersKept >= 4*numbers {
		p.numberWeight = forNumber
	}
}

// run pairs what it can. It starts from anchors, names and the groups of the
// first key, and tries each further key on what is left.
func (p *pairing) run(keys ...keyFunc) {
	for a := range p.graphs[Before].len() {
		p.propose(a, p.anchors[a])
		if p.names[a] != p.anchors[a] {
			p.propose(a, p.names[a])
		}
	}
	for i, key := range keys {
		var left [2][]keyed
		for _, s := range sides {
			for n, mate := range p.mates[s] {
				if mate == noNode {
					left[s] = append(left[s], keyed{node(n), key(s, node(n))})
				}
			}
		}
		p.proposeGroups(left, i > 0)
		p.drain()
	}
}

// pairNamesakes pairs the nodes that are left and have the very same name,
// however little else they share. Nobody would call one removed and the other added.
func (p *pairing) pairNamesakes() {
	free := map[string]node{}
	for _, s := range sides {
		for n, symbol := range p.graphs[s].symbols {
			if symbol.Name == "" || !p.isFree(s, node(n)) {
				continue
			}
			if s == Before {
				free[symbol.Name] = node(n)
			} else if a, ok := free[symbol.Name]; ok && p.isFree(Before, a) {
				p.accept(a, node(n))
			}
		}
	}
	p.drain()
}

type keyed struct {
	node node
	key  hash
}

// proposeGroups proposes nodes that share a key: each with each in a small
// group, and the nth with the nth in a large one. That is a guess if its two
// sides differ in size.
func (p *pairing) proposeGroups(nodes [2][]keyed, guess bool) {
	const small = 16
	index := map[hash]int{}
	var groups [][2][]node
	for _, s := range sides {
		for _, n := range nodes[s] {
			i, ok := index[n.key]
			if !ok && s == Before {
				i = len(groups)
				ok = true
				index[n.key] = i
				groups = append(groups, [2][]node{})
			}
			if ok {
				groups[i][s] = append(groups[i][s], n.node)
			}
		}
	}
	for _, group := range groups {
		as, bs := group[Before], group[After]
		for i, a := range as {
			if len(as)*len(bs) <= small {
				for _, b := range bs {
					p.propose(a, b)
				}
			} else if i < len(bs) && (guess || len(as) == len(bs)) {
				p.propose(a, bs[i])
			}
		}
	}
}

func (p *pairing) isFree(s Side, n node) bool {
	return 0 <= n && n < p.graphs[s].len() && p.mates[s][n] == noNode
}

func (p *pairing) propose(a, b node) {
	if p.isFree(Before, a) && p.isFree(After, b) {
		p.enqueue(a, b, p.score(a, b))
	}
}

func (p *pairing) enqueue(a, b node, score int) {
	if score >= enough {
		p.queue[score] = append(p.queue[score], [2]node{a, b})
		p.best = max(p.best, score)
	}
}

// drain accepts the best proposal until none is left. One whose score has
// fallen since it was made waits its new turn.
func (p *pairing) drain() {
	for p.best >= enough {
		q := &p.queue[p.best]
		if len(*q) == 0 {
			p.best--
			continue
		}
		a, b := (*q)[0][Before], (*q)[0][After]
		*q = (*q)[1:]
		if !p.isFree(Before, a) || !p.isFree(After, b) {
			continue
		}
		if score := p.score(a, b); score < p.best {
			p.enqueue(a, b, score)
		} else {
			p.accept(a, b)
		}
	}
}

func (p *pairing) accept(a, b node) {
	p.mates[Before][a], p.mates[After][b] = b, a
	for _, way := range [2]node{1, -1} {
		p.propose(a+way, b+way)
		p.propose(a+2*way, b+way) // past one that went
		p.propose(a+way, b+2*way) // or came
	}
	const few = 6
	links := [2][]link{p.graphs[Before].linksOf(a), p.graphs[After].linksOf(b)}
	if len(links[Before])*len(links[After]) <= few*few {
		for _, x := range links[Before] {
			for _, y := range links[After] {
				if x.incoming == y.incoming {
					p.propose(x.peer, y.peer)
				}
			}
		}
		return
	}
	var peers [2][]keyed
	for _, s := range sides {
		for _, l := range links[s] {
			if p.isFree(s, l.peer) {
				peers[s] = append(peers[s], keyed{l.peer, l.tag()})
			}
		}
	}
	p.proposeGroups(peers, false)
}

func (p *pairing) score(a, b node) int {
	score := p.affinity(a, b)
	if score == never {
		return never
	}
	before, after := p.graphs[Before], p.graphs[After]
	for view := range before.views {
		if before.views[view][a] == after.views[view][b] {
			score += forView
		}
	}
	if p.anchors[a] == b {
		score += forAnchor
	}
	for _, way := range [2]node{1, -1} {
		if n := a + way; 0 <= n && n < before.len() && p.mates[Before][n] == b+way && b+way != noNode {
			score += forOrder
		}
	}
	return min(score+p.scoreNames(a, b)+p.scoreLinks(a, b), topScore)
}

// scoreNames counts a name for a pair, or against it if another node has it.
func (p *pairing) scoreNames(a, b node) int {
	x, y := p.graphs[Before].symbols[a], p.graphs[After].symbols[b]
	weight := p.nameWeight
	if x.Name == "" {
		weight = p.numberWeight
	}
	switch {
	case p.names[a] == b:
		return weight
	case p.names[a] != noNode:
		return -weight / 2
	case x.Name == "" || y.Name == "":
		return 0
	case x.Name == y.Name:
		return weight / 2
	case stem(x.Name) == stem(y.Name):
		return weight / 4
	}
	return -weight / 4
}

// scoreLinks weighs the paired neighbours of a, or a sample of them.
func (p *pairing) scoreLinks(a, b node) int {
	const sample = 6
	own, other := p.graphs[Before].linksOf(a), p.graphs[After].linksOf(b)
	score, n := 0, min(len(own), sample)
	for i := range n {
		x := own[i*len(own)/n]
		mate := p.mates[Before][x.peer]
		if mate == noNode {
			continue
		}
		best := forConflict
		rest := other[sort.Search(len(other), func(j int) bool { return other[j].peer >= mate }):]
		for _, y := range rest[:min(len(rest), sample)] {
			if y.peer == mate && y.tag() == x.tag() {
				best = forSameRole
			} else if y.peer == mate && y.incoming == x.incoming {
				best = max(best, forOtherRole)
			}
		}
		score += best
	}
	return min(score, mostForLinks)
}
