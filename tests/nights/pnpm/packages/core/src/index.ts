export function unique(ids: number[]): number[] {
  return ids.filter((id, place) => ids.indexOf(id) === place);
}
