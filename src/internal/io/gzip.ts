export { isCompressed as isGzip } from "./compression.ts"
