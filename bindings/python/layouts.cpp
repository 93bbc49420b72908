// Chains and layouts.
