package scenarios

func (r *reader) job(n *node) Job {
	f := r.fields(n, "a job", append([]string{"name"}, jobKeys...)...)
	r.need(f, "name", "service", "every", "do")
	job := Job{Pos: n.pos}
	set(&job.Name, f.get["name"], r.declared(jobName))
	r.fillJob(&job, f)
	return job
}

func (r *reader) fillJob(job *Job, f fields) {
	set(&job.Service, f.get["service"], r.name)
	set(&job.Every, f.get["every"], r.pause)
	set(&job.Do, f.get["do"], r.sql)
	set(&job.Emit, f.get["emit"], orNothing(r.nameSet(MaxEvents, "events")))
	job.keys = job.keys.with(f)
}
