import { render } from "preact";
import "./theme.css";

render(<h1>karri</h1>, document.body);
