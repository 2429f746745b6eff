export { Pipeline, PipelineError } from './pipeline.js';
export { report } from './report.js';
