export const ReelProposals = () => null;
