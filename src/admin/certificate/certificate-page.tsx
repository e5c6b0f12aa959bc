import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import type { SignedCertificate } from '../../api/schemas/certificates.ts';
import { useResource } from '../api/use-resource.ts';
import { shortId } from '../shared/format.ts';
import { Loaded } from '../shared/loaded.tsx';
import { Page } from '../shared/page.tsx';
import { CertificateSheet } from './certificate-sheet.tsx';

export function CertificatePage(): ReactNode {
  const { caseId = '' } = useParams();
  const query = useResource<SignedCertificate>(`/v1/erasures/${encodeURIComponent(caseId)}/certificate`, {
    refetchInterval: false,
  });
  const actions = query.data && (
    <>
      <Button
        component="a"
        variant="default"
        href={`data:application/jose,${query.data.jws}`}
        download={`${caseId}.jws`}
      >
        Download the signed file
      </Button>
      <Button onClick={() => print()}>Print</Button>
    </>
  );
  return (
    <Page
      title="Certificate of erasure"
      back={{ to: `/case/${caseId}`, label: `Case ${shortId(caseId)}` }}
      actions={actions}
    >
      <Loaded query={query}>{(signed) => <CertificateSheet {...signed} />}</Loaded>
    </Page>
  );
}
