#include "http/certificate.h"

#include <gnutls/x509.h>

#include "util/files/file.h"
#include "util/shared.h"

static void release_certificate(void *block)
{
	struct certificate *certificate = block;

	for (unsigned i = 0; i < certificate->chain_length; i++)
		gnutls_x509_crt_deinit(certificate->chain[i]);
	gnutls_free(certificate->chain);
	if (certificate->credentials)
		gnutls_certificate_free_credentials(certificate->credentials);
}

const struct certificate *certificate_load(const char *path, const char *key_path,
					   struct error *error)
{
	/* Check the files first: GnuTLS does not say which one it could not read, or why. */
	if (file_check(path, PEM_FILE_LIMIT, error) || file_check(key_path, PEM_FILE_LIMIT, error))
		return NULL;

	struct certificate *certificate = shared_new(sizeof(*certificate), release_certificate);
	int code = gnutls_certificate_allocate_credentials(&certificate->credentials);

	if (code >= 0)
		code = gnutls_certificate_set_x509_key_file(certificate->credentials, path,
							    key_path, GNUTLS_X509_FMT_PEM);
	if (code >= 0)
		code = gnutls_certificate_get_x509_crt(certificate->credentials, 0,
						       &certificate->chain,
						       &certificate->chain_length);
	if (code >= 0)
		return certificate;
	error_format(error,
		     "cannot use the certificate in %s with the key in %s (both must be PEM, the "
		     "key without a passphrase): %s",
		     path, key_path, gnutls_strerror(code));
	shared_unref(certificate);
	return NULL;
}

bool certificate_is_current(const struct certificate *certificate, time_t now)
{
	return gnutls_x509_crt_get_activation_time(certificate->chain[0]) <= now &&
	       now < gnutls_x509_crt_get_expiration_time(certificate->chain[0]);
}

bool certificate_names(const struct certificate *certificate, const char *name)
{
	return gnutls_x509_crt_check_hostname(certificate->chain[0], name);
}
