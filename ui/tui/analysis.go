package tui

func analysisBindings() []binding { return nil }
