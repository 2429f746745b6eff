export const mebibyte: number = 1024 * 1024;
