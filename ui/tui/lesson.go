package tui

func lessonBindings() []binding { return nil }
