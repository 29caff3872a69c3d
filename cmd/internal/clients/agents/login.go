package agents

// Obstacle is one way in which a server makes an OAuth login hard. An agent stops at it if,
// with no client id in its settings, its login command gives no authorization URL.
type Obstacle string

// The obstacles, in the order in which a login meets them.
const (
	// NoChallenge is a 401 without WWW-Authenticate, with metadata at the well-known places.
	NoChallenge Obstacle = "no-challenge"
	// Forbidden is a 403 in place of the 401, with a sound challenge.
	Forbidden Obstacle = "forbidden"
	// NoResourceMetadata is a server with only an authorization server's metadata, as in 2025-03-26.
	NoResourceMetadata Obstacle = "no-resource-metadata"
	// BrokenMetadataLink is a resource_metadata URL that gives 404, while the well-known places are sound.
	BrokenMetadataLink Obstacle = "broken-metadata-link"
	// OtherResource is resource metadata whose resource is at another origin than the server.
	OtherResource Obstacle = "other-resource"
	// NoIssuer is resource metadata without authorization_servers, at an origin that is none itself.
	NoIssuer Obstacle = "no-issuer"
	// NoIssuerMetadata is an authorization server with neither metadata nor /register.
	NoIssuerMetadata Obstacle = "no-issuer-metadata"
	// OtherIssuer is an authorization server whose metadata states another issuer than its address.
	OtherIssuer Obstacle = "other-issuer"
	// UnstatedPKCE is an authorization server without code_challenge_methods_supported.
	UnstatedPKCE Obstacle = "unstated-pkce"
	// NoS256 is an authorization server whose only PKCE method is plain.
	NoS256 Obstacle = "no-s256"
	// NoRegistration is an authorization server that takes neither registrations nor client id metadata documents.
	NoRegistration Obstacle = "no-registration"
	// OnlyMetadataDocuments is an authorization server that takes such documents, but no registrations.
	OnlyMetadataDocuments Obstacle = "only-metadata-documents"
	// NeedsDPoP is a server that takes only DPoP-bound tokens. An agent stops unless its token request has a proof.
	NeedsDPoP Obstacle = "needs-dpop"
)
