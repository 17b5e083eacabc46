export function reveal(_place: object, _options: object): void {}
export function openSimulator(_path: string, _options: string[], _along: object): void {}
