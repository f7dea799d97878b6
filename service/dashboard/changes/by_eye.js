export const shownPlaces = () => [], ByEye = () => null;
