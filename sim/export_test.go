package sim

// Reductions says which ones the engine has found to be sound.
func (e *Engine) Reductions() Reductions { return e.reductions }
