export { lock } from "../../io/lock.ts"
