export class PipelineError extends Error {
  name = 'PipelineError';
}

export class Pipeline {
  #steps = new Map();

  step(name, needs, action) {
    this.#steps.set(name, { needs, action });
    return this;
  }

  /** Resolves to the target's result and the names of the steps that ran, in order. */
  async run(target) {
    const ran = [];
    const visit = async (name, trail) => {
      const step = this.#steps.get(name);
      if (!step) throw new PipelineError(`unknown step: ${name}`);
      if (trail.includes(name)) throw new PipelineError(`cycle: ${[...trail, name].join(' > ')}`);
      const inputs = [];
      for (const need of step.needs) inputs.push(await visit(need, [...trail, name]));
      const value = await step.action(...inputs);
      ran.push(name);
      return value;
    };
    return { value: await visit(target, []), ran };
  }
}
