package store

import "slices"

// seal checks the deferred foreign keys of all that the transaction has written.
func (s *step) seal() *halt {
	err := s.enter(!s.Repeatable)
	if err == nil {
		err = s.showLatest()
	}
	if err != nil {
		return halted(err)
	}
	last := map[resource]Row{}
	_, come := netOf(s.own)
	for _, r := range come {
		last[rowResource(r.table, r.row)] = r.row
	}
	for i, c := range s.own {
		if h := s.hideFormerChildren(c); h != nil {
			return h
		}
		ties := c.Table.constraints()
		for _, k := range ties.children {
			if k.deferred && k.action(c) == noAction {
				if h := s.checkChildren(k, c, true); h != nil {
					return h
				}
			}
		}
		for _, k := range ties.parents {
			// A row that has since been deleted, or given another parent, needs this one no more.
			if k.deferred && k.wantedBy(last[rowResource(c.Table, c.Row())]) == k.wantedBy(c.New) {
				if h := s.checkParent(k, c.rewritten(s.own[:i]), true); h != nil {
					return h
				}
			}
		}
	}
	return nil
}

const noAction, restrict = "NO ACTION", "RESTRICT"

// checkReferences takes the locks of the foreign keys that a statement checks at once. SQLite has said whether they hold in the view.
func (s *step) checkReferences(t trial) *halt {
	broken := t.refusal != ""
	for _, a := range t.attempts {
		if !a.landed && !a.failed {
			continue
		}
		for _, k := range a.Table.constraints().children {
			if !k.deferred || k.action(a.Change) != noAction {
				if h := s.checkChildren(k, a.Change, broken); h != nil {
					return h
				}
			}
		}
		if a.landed && a.Table == s.st.stepping.target {
			continue // Its parents are locked already.
		}
		if h := s.checkParents(a.Change, broken); h != nil {
			return h
		}
	}
	return nil
}

// checkParents leaves the deferred keys to the commit.
func (s *step) checkParents(c Change, doubt bool) *halt {
	for _, k := range c.Table.constraints().parents {
		if !k.deferred {
			if h := s.checkParent(k, c.rewritten(s.own), doubt); h != nil {
				return h
			}
		}
	}
	return nil
}

// rewritten makes an insert of an update to a row that the transaction wrote earlier, since PostgreSQL then checks its parents again.
func (c Change) rewritten(earlier []Change) Change {
	if c.Updates() && slices.ContainsFunc(earlier, func(e Change) bool { return e.Table == c.Table && e.New == c.Old }) {
		c.Old = ""
	}
	return c
}

// checkParent locks the row that a child has come to refer to. With doubt, it refuses a child that has none.
func (s *step) checkParent(k *foreignKey, c Change, doubt bool) *halt {
	key := k.wantedBy(c.New)
	if key == "" || key == k.wantedBy(c.Old) {
		return nil
	}
	parent, err := s.find(k.parent, k.findParent, key)
	switch {
	case err != nil:
		return halted(err)
	case parent == "" && doubt:
		return &halt{refusal: brokenForeignKey}
	case parent == "":
		return nil
	}
	l := lock{rowResource(k.parent, parent), forKeyShare}
	// A parent that was deleted during the wait is gone, even if another has taken its key.
	if !s.Repeatable && s.waitedFor(l) && s.unseen.deleted(l.resource) {
		return &halt{refusal: brokenForeignKey}
	}
	return s.lockRow(l)
}

func (s *step) waitedFor(l lock) bool { return s.open.wait != nil && s.open.wait.wanted == l }

// checkChildren deals with the rows that refer to a key which a change has taken away. With doubt, it looks for one that still does.
func (s *step) checkChildren(k *foreignKey, c Change, doubt bool) *halt {
	key := k.heldBy(c.Old)
	if key == "" || key == k.heldBy(c.New) {
		return nil
	}
	// After a refusal the view has the parent again, and otherwise another row may have taken its key.
	if k.action(c) == noAction && (s.st == nil || !doubt) {
		if heir, err := s.find(k.parent, k.findParent, key); heir != "" || err != nil {
			return halted(err)
		}
	}
	cascades := k.action(c) != noAction && k.action(c) != restrict
	if h := s.checkUnseenChildren(k, key, cascades); h != nil || cascades || !doubt {
		return h
	}
	child, err := s.find(k.child, k.findChild, key)
	if child == "" {
		return halted(err)
	}
	return s.refuseFor(k, child)
}

// checkUnseenChildren is for repeatable read, under which PostgreSQL looks for children among the latest rows.
func (s *step) checkUnseenChildren(k *foreignKey, key Row, cascades bool) *halt {
	if !s.Repeatable {
		return nil
	}
	for _, h := range s.unseen.all {
		if h.Table != k.child || k.wantedBy(h.New) != key {
			continue
		}
		if !cascades {
			return s.refuseFor(k, h.New)
		}
		r := rowResource(k.child, h.New)
		if stop := s.take(lock{r, forUpdate}); stop != nil {
			return stop
		}
		return serializationFailure(r, "written")
	}
	return nil
}

// refuseFor refuses because of a child, once nobody is about to delete that.
func (s *step) refuseFor(k *foreignKey, child Row) *halt {
	if h := s.take(lock{rowResource(k.child, child), forKeyShare}); h != nil {
		return h
	}
	return &halt{refusal: brokenForeignKey}
}

// hideFormerChildren is for repeatable read, under which a child that has left its parent since the snapshot is no longer in the way.
func (s *step) hideFormerChildren(c Change) (stop *halt) {
	if !s.Repeatable {
		return nil
	}
	for _, k := range c.Table.constraints().children {
		key := k.heldBy(c.Old)
		if key == "" || key == k.heldBy(c.New) {
			continue
		}
		for _, h := range s.unseen.all {
			if h.Table != k.child || k.wantedBy(h.Old) != key || k.wantedBy(h.New) == key {
				continue
			}
			if again := s.hide(h); again != nil {
				stop = again
			}
		}
	}
	return stop
}
