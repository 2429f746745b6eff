import { render } from "preact";
import { App } from "./app/app.tsx";
import { SharedRun } from "./app/shared-run.tsx";

const link = /^\/r\/[^/]+/.exec(location.pathname)?.[0];

render(link ? <SharedRun url={`${link}/`} /> : <App />, document.body);
